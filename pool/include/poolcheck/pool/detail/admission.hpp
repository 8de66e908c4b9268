// What happens to a task that the queue did not take at the first try.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include "poolcheck/pool/detail/engine.hpp"

namespace poolcheck::pool {

// One submit's way through growth and the overflow policy. Every policy ends in another push, or
// checks the closed bit while it counts as busy, so none can slip a task past a close.
class Admission {
 public:
  // `stop` ends a wait for room. Without `may_wait`, only a task with a timeout waits.
  Admission(Engine& engine, Job& job, const TaskOptions& task, std::stop_token stop, bool may_wait)
      : engine_(engine.shared_from_this()),
        queue_(engine.queue),
        job_(job),
        task_(task),
        may_wait_(may_wait || task.timeout),
        limit_{.deadline = task.timeout ? deadline_after(*task.timeout) : std::nullopt,
               .stop = std::move(stop)} {}

  // Empty if the task was accepted.
  std::optional<Refusal> decide() {
    if (queue_.closed()) return refuse(RefusalReason::closed);
    if (task_.bytes > engine_->options.max_bytes) return refuse(RefusalReason::too_large);
    if (limit_.stop.stop_requested()) return cancel_on_the_spot();

    std::optional<Overflow> policy = task_.when_full;
    while (true) {
      const Push result = engine_->enqueue(job_, task_);
      if (result == Push::accepted) return std::nullopt;
      if (result == Push::closed) return refuse(RefusalReason::closed);
      const RefusalReason lack = reason_for(result);
      // Left alone, each worker wakes the next, which on a busy machine takes a time slice apiece.
      engine_->crew.call_for_backlog();
      if (result != Push::tenant_full && grow()) continue;

      const Frame* const frame = Frame::inside(engine_.get());
      const bool may_help = frame != nullptr && !queue_.held();
      // Fork-join fills the queue with the entries of children that their parents have run. Those
      // are no reason to refuse or drop another child.
      if (may_help && !task_.when_full && (helps_anyway() || engine_->vacant_entries() > 0)) {
        return run_here();
      }

      if (!policy) policy = choose_policy(lack);
      switch (*policy) {
        case Overflow::reject: return refuse(lack);
        case Overflow::caller_runs: return run_here();
        case Overflow::drop_newest: return drop();
        case Overflow::drop_oldest:
        case Overflow::drop_lowest:
          if (!drop_another(*policy)) return drop();
          break;
        case Overflow::block:
          if (!may_wait_) return refuse(lack);
          if (may_help) return run_here();
          if (!await_room(frame != nullptr)) return refuse(why_wait_ended());
          break;
      }
    }
  }

 private:
  // How many tasks may be stacked on one thread because the queue was full.
  static constexpr unsigned kMaxDepth = 32;

  static RefusalReason reason_for(Push result) {
    if (result == Push::tenant_full) return RefusalReason::tenant_full;
    return result == Push::bytes_full ? RefusalReason::bytes_full : RefusalReason::queue_full;
  }

  RefusalReason why_wait_ended() const {
    if (queue_.closed()) return RefusalReason::closed;
    return limit_.stop.stop_requested() ? RefusalReason::stop_requested : RefusalReason::timed_out;
  }

  // Then there is no need to count the vacant entries, which takes a lock.
  bool helps_anyway() const {
    const PoolOptions& options = engine_->options;
    return !options.on_full && (options.when_full == Overflow::caller_runs ||
                                (options.when_full == Overflow::block && may_wait_));
  }

  Overflow choose_policy(RefusalReason lack) const {
    const PoolOptions& options = engine_->options;
    return options.on_full ? options.on_full({lack, queue_.state()}, task_) : options.when_full;
  }

  Refusal refuse(RefusalReason reason) {
    engine_->refused.add();
    return {reason, queue_.state()};
  }

  // The new worker takes the oldest job rather than this one, which keeps the order.
  bool grow() {
    if (!engine_->crew.might_grow() || queue_.held()) return false;
    const std::uint64_t popped = queue_.popped();
    const std::uint64_t departures = engine_->crew.departures();
    if (queue_.has_room(task_)) return true;
    if (!engine_->crew.grow()) return false;
    const auto has_moved = [&] {
      return queue_.popped() != popped || queue_.closed() || queue_.held() ||
             engine_->crew.departures() != departures;
    };
    return engine_->room.wait(has_moved, limit_);
  }

  // One of the pool's own tasks waits only while the pool is paused, and then helps.
  bool await_room(bool own_task) {
    const auto no_need = [&] { return queue_.closed() || (own_task && !queue_.held()); };
    return engine_->room.wait_to_push(task_, no_need, limit_);
  }

  std::optional<Refusal> run_here() {
    Engine::Visit visit(*engine_);
    if (visit.frame.depth == kMaxDepth) return queue_over_limit();
    if (queue_.closed()) return refuse(RefusalReason::closed);
    engine_->never_queued.add();
    ++visit.frame.depth;
    engine_->execute(job_, visit.frame);
    return std::nullopt;
  }

  // Lets the stack unwind, at the price of exceeding the capacity.
  std::optional<Refusal> queue_over_limit() {
    if (queue_.push_over_limit(job_, task_) == Push::closed) return refuse(RefusalReason::closed);
    engine_->era.end();
    engine_->crew.call_if_needed();
    return std::nullopt;
  }

  std::optional<Refusal> drop() {
    Engine::Visit visit(*engine_);
    if (queue_.closed()) return refuse(RefusalReason::closed);
    engine_->never_queued.add();
    engine_->discard(std::move(job_), CancelReason::dropped, visit.frame);
    return std::nullopt;
  }

  std::optional<Refusal> cancel_on_the_spot() {
    Engine::Visit visit(*engine_);
    engine_->never_queued.add();
    visit.frame.tally.count(Outcome::cancelled);
    job_.reset();
    return std::nullopt;
  }

  bool drop_another(Overflow policy) {
    Engine::Visit visit(*engine_);
    Job victim;
    if (!queue_.evict_for(policy, task_, victim)) return false;
    if (victim) {
      engine_->room.job_left();
      engine_->discard(std::move(victim), CancelReason::dropped, visit.frame);
    }
    return true;
  }

  const std::shared_ptr<Engine> engine_;  // A task that runs here may destroy the pool.
  Queue& queue_;
  Job& job_;
  const TaskOptions& task_;
  const bool may_wait_;
  const Limit limit_;
};

}  // namespace poolcheck::pool
