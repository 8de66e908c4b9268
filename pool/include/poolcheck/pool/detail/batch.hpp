// Numbered parts of one job, shared between its caller and whichever workers turn up.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <new>
#include <stop_token>
#include <utility>

#include "poolcheck/thread_pool.hpp"

namespace poolcheck::pool {

// The caller waits only for parts that have begun, never for a helper that is still queued. One
// that comes late finds no part left, and touches nothing on the caller's stack.
class Batch {
 public:
  template <class Part>
  static void run(ThreadPool& pool, std::size_t parts, std::size_t helpers, const Part& part) {
    const std::shared_ptr<Core> core = pool.share();
    const auto batch = std::make_shared<Batch>(*core, parts, std::cref(part), helpers > 1);
    const StopLink::Ptr link = pool.link_for({}, Frame::inside(core.get()), false, false);
    bool has_rallied = false;
    do {
      if (helpers > 0) helpers -= invite(batch, link, std::min(helpers, batch->parts_left()));
    } while (batch->run_next_part(has_rallied));
    if (!batch->end_->spin_until_ready()) {
      // Another worker may use this one's share of the CPUs, perhaps on those very parts.
      const BlockingRegion waiting;
      batch->end_->wait({});
    }
    if (batch->error_) std::rethrow_exception(std::exchange(batch->error_, nullptr));
  }

  Batch(Core& core, std::size_t parts, std::function<void(std::size_t)> part, bool may_rally)
      : core_(core),
        parts_(parts),
        part_(std::move(part)),
        rally_at_(may_rally ? deadline_after(kWorthARally) : std::nullopt),
        unfinished_(parts) {
    end_->attach(core, core.options.spin, nullptr);
  }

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

  // A job's body. It is nobody's task, so it is never a dead letter. When it is stopped it only
  // leaves: whether the batch goes on is for the caller's stop to decide.
  struct Helper {
    Outcome run(Frame& frame) {
      batch->core_.queued_helpers.fetch_sub(1);
      if (link) frame.link = &link;
      frame.helping = &batch->stop_;
      auto help = [&] {
        bool has_rallied = false;
        while (!frame.stop_requested() && batch->run_next_part(has_rallied)) {
        }
      };
      call_task(help, &frame);
      return Outcome::completed;
    }
    Outcome abandon(CancelReason /*reason*/) const {
      batch->core_.queued_helpers.fetch_sub(1);
      return Outcome::cancelled;
    }
    void salvage() {}

    std::shared_ptr<Batch> batch;
    StopLink::Ptr link;  // The caller's.
  };

  // Left alone, each helper wakes the next, and all wait for any that is slow to get a CPU. Waking
  // them all costs a system call each, which only a batch that has lasted this long can repay.
  static constexpr std::chrono::microseconds kWorthARally{10};

  static constexpr std::uint64_t kHelpersTenant = UINT64_MAX;

  // Returns how many it queued. Helpers outlast their batch and could crowd tasks out, so only a
  // few may wait, unless a worker is about to clear them away.
  static std::size_t invite(const std::shared_ptr<Batch>& self, const StopLink::Ptr& link,
                            std::size_t wanted) noexcept {
    Core& core = self->core_;
    const std::size_t half = core.options.capacity / 2;
    const std::size_t most =
        core.crew.has_idle() ? core.options.capacity - half : std::min(core.crew.core(), half);
    if (core.queue.held() || core.queued_helpers.load() >= most) return 0;
    std::size_t invited = 0;
    // The first worker to be woken may take this CPU, so it must find the rest already invited.
    if (wanted > 1) core.crew.start_searching();
    for (; invited < wanted; ++invited) {
      if (core.queued_helpers.fetch_add(1) >= most || !try_to_queue(core, {self, link})) {
        core.queued_helpers.fetch_sub(1);
        break;
      }
    }
    if (wanted > 1) core.crew.stop_searching();
    return invited;
  }

  // Past the overflow policy and the hooks, which may wait: invite() may be holding wake-ups back.
  static bool try_to_queue(Core& core, Helper helper) noexcept {
    try {
      Job job(std::in_place_type<Helper>, std::move(helper));
      return core.enqueue(job, {.tenant = kHelpersTenant}) == Push::accepted;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  std::size_t parts_left() const { return parts_ - std::min(parts_, next_.load()); }

  // False if none was left.
  bool run_next_part(bool& has_rallied) noexcept {
    const std::size_t part = next_.fetch_add(1);
    if (part >= parts_) return false;
    // Any thread may be the one to do it, since a helper may have taken the caller's CPU.
    if (!has_rallied && rally_at_ && Clock::now() >= *rally_at_) {
      has_rallied = true;
      core_.crew.call_for_backlog();
    }
    try {
      if (stop_.stop_requested()) throw Cancelled();
      if (!failed_.load()) part_(part);
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
    if (unfinished_.fetch_sub(1) == 1) end_->finish();
    return true;
  }

  Core& core_;  // Whoever runs a part holds a share in it.
  const std::size_t parts_;
  const std::function<void(std::size_t)> part_;
  const std::stop_token stop_ = Frame::loop_stop_token();
  const Deadline rally_at_;
  std::atomic<std::size_t> next_{0};
  std::atomic<std::size_t> unfinished_;
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;  // Written by whoever sets failed_, and read after the end.
  const StateRef<End> end_{new End};
};

}  // namespace poolcheck::pool
