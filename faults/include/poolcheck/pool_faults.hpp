// Ready-made faults for tests of code that uses poolcheck::ThreadPool.
//
//   poolcheck::PoolFaults faults;   // Before the pool, which it must outlive.
//   poolcheck::ThreadPool pool(faults.attach({.workers = 2}));
//   auto hold = faults.hold_worker(1);
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "poolcheck/pool/observer.hpp"
#include "poolcheck/pool/options.hpp"

namespace poolcheck {

struct InjectedFault : std::runtime_error {
  InjectedFault() : std::runtime_error("injected fault") {}
};

// Thread-safe. Each fault strikes once, and counts from the call that arms it.
class PoolFaults final : public PoolObserver {
  struct Trap {
    std::optional<std::size_t> worker;
    bool sprung = false;
    bool released = false;
  };

 public:
  // Releases its worker when it goes out of scope, so declare it after the pool.
  class [[nodiscard]] Hold {
   public:
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { release(); }

    // Blocks until a worker is held, and returns its number.
    std::size_t await_arrival() const {
      std::unique_lock lock(faults_.mutex_);
      faults_.changed_.wait(lock, [this] { return trap_.sprung; });
      return *trap_.worker;
    }

    void release() const {
      const std::lock_guard lock(faults_.mutex_);
      trap_.released = true;
      faults_.changed_.notify_all();
    }

   private:
    friend PoolFaults;
    Hold(PoolFaults& faults, Trap& trap) : faults_(faults), trap_(trap) {}

    PoolFaults& faults_;
    Trap& trap_;
  };

  // Returns `options` with these hooks in place. A thread factory that it has is still used.
  PoolOptions attach(PoolOptions options) {
    if (options.observer != nullptr) {
      throw std::invalid_argument("PoolFaults: the options already have an observer");
    }
    options.observer = this;
    options.thread_factory = [this, inner = std::move(options.thread_factory)](
                                 std::size_t worker, std::function<void()> body) {
      count_thread_creation();
      return inner ? inner(worker, std::move(body)) : std::thread(std::move(body));
    };
    return options;
  }

  // Stops that worker once it has taken its next task, before it runs it.
  Hold hold_worker(std::size_t worker) { return set_trap(worker); }
  Hold hold_any_worker() { return set_trap(std::nullopt); }

  // The nth creation from now, counting from 1, throws as std::thread does when out of resources.
  void fail_thread_creation(std::size_t nth) {
    const std::lock_guard lock(mutex_);
    failing_creations_.insert(creations_ + nth);
  }

  // Calls `action` in the middle of the next submit, on its thread: after the task and its future
  // are built, before it is queued. Pass a call to close(), drain() or cancel() to race them.
  void during_next_submit(std::function<void()> action) {
    const std::lock_guard lock(mutex_);
    during_submit_.swap(action);
  }

  // The next task to start fails with `error` instead of running.
  void throw_from_next_task(std::exception_ptr error = std::make_exception_ptr(InjectedFault())) {
    const std::lock_guard lock(mutex_);
    next_error_.swap(error);
  }

  // The next `count` times that a worker goes to sleep, it wakes at once for no reason.
  void wake_spuriously(std::size_t count = 1) {
    const std::lock_guard lock(mutex_);
    spurious_wakes_ += count;
  }

  // Blocks until all of those have happened.
  void await_spurious_wakes() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return spurious_wakes_ == 0; });
  }

 private:
  Hold set_trap(std::optional<std::size_t> worker) {
    const std::lock_guard lock(mutex_);
    return {*this, traps_.emplace_back(Trap{worker})};
  }

  void count_thread_creation() {
    const std::lock_guard lock(mutex_);
    if (failing_creations_.erase(++creations_) == 0) return;
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                            "injected thread creation failure");
  }

  void before_enqueue() override {
    std::function<void()> action;
    {
      const std::lock_guard lock(mutex_);
      action.swap(during_submit_);
    }
    if (action) action();
  }

  void before_task(std::size_t worker) override {
    std::unique_lock lock(mutex_);
    for (Trap& trap : traps_) {
      if (trap.sprung || trap.released) continue;
      if (worker == kNotAWorker || trap.worker.value_or(worker) != worker) continue;
      trap.worker = worker;
      trap.sprung = true;
      changed_.notify_all();
      changed_.wait(lock, [&trap] { return trap.released; });
      break;
    }
    if (next_error_) std::rethrow_exception(std::exchange(next_error_, nullptr));
  }

  bool before_sleep(std::size_t /*worker*/) noexcept override {
    const std::lock_guard lock(mutex_);
    if (spurious_wakes_ == 0) return true;
    --spurious_wakes_;
    changed_.notify_all();
    return false;
  }

  std::mutex mutex_;  // Leaf. Guards all below.
  std::condition_variable changed_;
  std::list<Trap> traps_;
  std::size_t creations_ = 0;
  std::set<std::size_t> failing_creations_;
  std::function<void()> during_submit_;
  std::exception_ptr next_error_;
  std::size_t spurious_wakes_ = 0;
};

}  // namespace poolcheck
