// A pool's life: starting, pausing, waiting and closing.
#pragma once

#include <cstddef>
#include <exception>
#include <mutex>
#include <optional>
#include <stop_token>
#include <utility>

#include "poolcheck/pool/detail/engine.hpp"

namespace poolcheck::pool {

// The caller of any member holds a share in the core. ThreadPool says what each one promises.
class Core final : public Engine {
 public:
  explicit Core(PoolOptions chosen) : Engine(std::move(chosen)) {}

  void start() {
    if (std::exception_ptr error = crew.fill(options.lazy_start ? 1 : options.workers)) {
      drain();
      std::rethrow_exception(error);
    }
  }

  void resize(std::size_t workers) {
    crew.resize(workers);
    if (!options.lazy_start) crew.fill(workers);
    crew.call_if_needed();
  }

  void pause() {
    {
      const std::lock_guard lock(mutex_);
      if (finishing_ || queue.held()) return;
      resumed_ = std::stop_source();
      queue.set_held(true);
    }
    room.notify_all();
  }

  void resume() {
    std::stop_source resumed(std::nostopstate);
    {
      const std::lock_guard lock(mutex_);
      if (phase_ >= PoolPhase::cancelling || !queue.held()) return;
      queue.set_held(false);
      resumed.swap(resumed_);
    }
    resumed.request_stop();
    crew.call_if_needed();
    room.notify_all();
    activity.changed.notify_all();
  }

  // Bounded by the size at the start, so that busy submitters cannot keep it going.
  std::size_t purge() {
    Visit visit(*this);
    return discard_queued(queue.state().size, CancelReason::purged, visit.frame);
  }

  void close() { advance_to(PoolPhase::draining); }

  void drain() {
    begin_drain();
    join_unless_inside();
  }

  bool drain_within(const Limit& limit) {
    begin_drain();
    if (!wait_idle(limit)) {
      cancel();
      return false;
    }
    join_unless_inside();
    return true;
  }

  void cancel() {
    {
      Visit visit(*this);
      advance_to(PoolPhase::cancelling);
      stop.request_stop();
      discard_queued(kUnbounded, CancelReason::pool_cancelled, visit.frame);
    }
    join_unless_inside();
  }

  // From one of its own tasks, it runs the backlog and waits for whoever is not waiting for it.
  void destroy() {
    drain();
    if (Frame::inside(this) == nullptr) return;
    help_until({}, [this](const Activity::Stall& me) {
      const std::optional<std::size_t> staying = activity.stalled_workers(&me);
      return staying && crew.down_to(*staying);
    });
    crew.disband();
  }

  bool wait_idle(const Limit& limit) {
    if (Frame::inside(this) != nullptr) {
      return help_until(limit, [this](const Activity::Stall& /*me*/) {
        return activity.stalled_workers().has_value();
      });
    }
    return activity.changed.wait([this] { return activity.idle(); }, limit);
  }

  PoolPhase phase() {
    const bool stopped = has_stopped();
    const std::lock_guard lock(mutex_);
    if (stopped) phase_ = PoolPhase::stopped;
    return phase_;
  }

  // A waiting task runs the awaited task and no other. An unrelated one might in turn wait for
  // the task beneath it on this stack, and would make the stack as deep as the queue is long.
  bool await(SharedState& state, const Frame& frame, const std::stop_token& until) override {
    SharedState& task = state.origin();
    while (!task.started() && !task.ready()) {
      if (until.stop_requested()) return false;
      if (queue.held()) {
        await_resume(task, until);
      } else if (task.start()) {
        run_awaited(task, frame);
        if (&task == &state) return true;
      }
    }
    return state.spin_until_ready() || sleep_on(state, until);
  }

 private:
  // The phase never goes back. Holding comes before closing, so that whoever is refused by a
  // cancel cannot then see the backlog start.
  void advance_to(PoolPhase next) {
    {
      const std::lock_guard lock(mutex_);
      if (next <= phase_) return;
      phase_ = next;
      if (next == PoolPhase::cancelling) queue.set_held(true);
      queue.close();
    }
    room.notify_all();
    crew.call_all();
  }

  void begin_drain() {
    close();
    {
      const std::lock_guard lock(mutex_);
      finishing_ = true;
    }
    resume();
  }

  bool has_stopped() const { return queue.finished() && activity.busy() == 0 && crew.down_to(0); }

  void join_unless_inside() {
    if (Frame::inside(this) != nullptr) return;
    activity.changed.wait([this] { return has_stopped(); });
    crew.disband();
    const std::lock_guard lock(mutex_);
    phase_ = PoolPhase::stopped;
  }

  std::size_t discard_queued(std::size_t at_most, CancelReason reason, Frame& frame) {
    std::size_t live = 0;
    for (Job job; at_most > 0 && queue.evict(job); --at_most) {
      room.job_left();
      live += discard(std::move(job), reason, frame) ? 1 : 0;
    }
    return live;
  }

  // Runs any queued job, which is safe here because the caller waits for all of them anyway.
  template <class Predicate>
  bool help_until(const Limit& limit, Predicate done) {
    Visit visit(*this);
    for (Backoff backoff;;) {
      for (Job job; !limit.reached() && take(job);) {
        execute(job, visit.frame);
        backoff = {};
      }
      if (stop.stop_requested()) {
        discard_queued(kUnbounded, CancelReason::pool_cancelled, visit.frame);
      }
      if (queue.finished()) crew.call_all();
      bool finished = false;
      {
        const Activity::Stall stall(activity, visit.frame, nullptr);
        activity.changed.wait([&] { return (finished = done(stall)) || queue.has_work(); }, limit);
      }
      if (finished || limit.reached()) return finished;
      backoff.pause();
    }
  }

  bool sleep_on(SharedState& state, const std::stop_token& until) {
    if (state.ready()) return true;
    const Activity::Stall stall(activity, *Frame::inside(this), &state);
    return state.sleep_until_ready({.stop = until});
  }

  void await_resume(SharedState& task, const std::stop_token& until) {
    std::unique_lock lock(mutex_);
    if (!queue.held()) return;
    const bool for_good = phase_ >= PoolPhase::cancelling;
    const std::stop_token resumed = resumed_.get_token();
    lock.unlock();
    if (for_good) {
      task.withdraw(CancelReason::pool_cancelled);
    } else {
      const StopLink either(resumed, until, nullptr);
      sleep_on(task, either.token());
    }
  }

  std::mutex mutex_;  // Taken before the queue's.
  PoolPhase phase_ = PoolPhase::running;
  bool finishing_ = false;                      // A drain has begun, and overrides pause.
  std::stop_source resumed_{std::nostopstate};  // Requested when the present pause ends.
};

}  // namespace poolcheck::pool
