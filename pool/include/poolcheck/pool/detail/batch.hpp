// Numbered parts of one job, shared between its caller and whichever workers turn up.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <utility>

#include "poolcheck/thread_pool.hpp"

namespace poolcheck::pool {

// The caller waits only for parts that have begun, never for a helper that is still queued. One
// that comes late finds no part left, and touches nothing on the caller's stack.
class Batch {
 public:
  template <class Part>
  static void run(ThreadPool& pool, std::size_t parts, std::size_t helpers, const Part& part) {
    const auto batch = std::make_shared<Batch>(parts, std::cref(part));
    batch->end_->attach(*pool.core_, pool.core_->options.spin, nullptr);
    const std::shared_ptr<Core> core = helpers > 1 ? pool.share() : nullptr;
    if (core) {
      batch->rally_ = {&core->crew, Clock::now() + std::chrono::microseconds(10)};
      // The first worker to be woken may take this CPU, so it must find the rest already invited.
      core->crew.start_searching();
    }
    invite(pool, helpers, batch);
    if (core) core->crew.stop_searching();
    batch->work();
    if (!batch->end_->spin_until_ready()) {
      // Another worker may use this one's share of the CPUs, perhaps on those very parts.
      const BlockingRegion waiting;
      batch->end_->wait({});
    }
    if (batch->error_) std::rethrow_exception(std::exchange(batch->error_, nullptr));
  }

  Batch(std::size_t parts, std::function<void(std::size_t)> part)
      : parts_(parts), part_(std::move(part)), unfinished_(parts) {}

 private:
  // A future's state, so that the pool knows what a task that waits here is waiting for.
  struct End final : SharedState {
    End() {
      start();
      release();  // The batch is both the producer and the consumer.
    }
    void invoke(const Frame* /*frame*/) override {}
    void salvage() override {}
    void destroy_task() noexcept override {}
  };

  static void invite(ThreadPool& pool, std::size_t helpers,
                     const std::shared_ptr<Batch>& self) noexcept {
    try {
      while (helpers-- > 0 &&
             pool.try_post({.when_full = Overflow::reject}, [self] { self->work(); })) {
      }
    } catch (...) {
      // Helpers are optional, and leaving now would pull the stack from under those that came.
    }
  }

  void work() noexcept {
    Crew* to_rally = rally_.crew;
    for (std::size_t part = next_.fetch_add(1); part < parts_; part = next_.fetch_add(1)) {
      // Only while it holds a part, which keeps the caller waiting and so the crew alive.
      if (to_rally != nullptr && Clock::now() >= rally_.time) {
        std::exchange(to_rally, nullptr)->call_for_backlog();
      }
      run_part(part);
    }
  }

  void run_part(std::size_t part) noexcept {
    try {
      this_task::throw_if_stopped();
      if (!failed_.load()) part_(part);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    if (unfinished_.fetch_sub(1) == 1) end_->finish();
  }

  // Left alone, each helper wakes the next, and all wait for any that is slow to get a CPU. Waking
  // them all costs a system call each, which only a job that lasts can repay. Whoever is running
  // by then does it, since a helper may have taken the caller's CPU.
  struct Rally {
    Crew* crew = nullptr;
    Clock::time_point time;
  } rally_;
  const std::size_t parts_;
  const std::function<void(std::size_t)> part_;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> unfinished_;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;  // Written by whoever sets failed_, and read after the end.
  const StateRef<End> end_{new End};
};

}  // namespace poolcheck::pool
