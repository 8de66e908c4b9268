// The one place that decides what a pool may be asked. Generating and shrinking both propose
// scenarios and keep those that pass here.
//
// Slow tasks and stalls end by themselves, so a correct pool can be deadlocked only by waiting for
// a task that need not run, or for room or work in a pool that nobody will resume.
#include "poolcheck/properties/legality.hpp"

#include "order.hpp"
#include "scenarios/shape.hpp"

namespace poolcheck::properties {
namespace {

constexpr bool awaits(Action action) {
  return action >= Action::get && action <= Action::await_end;
}
constexpr bool calls_pool(Action action) {
  return is_submit(action) || (action >= Action::wait_idle && action <= Action::resize) ||
         action == Action::rest;
}

std::optional<Member> member_for(Action action) {
  switch (action) {
    case Action::submit_for: return Member::submit_for;
    case Action::submit_stoppable: return Member::submit_stoppable;
    case Action::get: return Member::future;
    case Action::wait_idle: return Member::wait_idle;
    case Action::wait_idle_for: return Member::wait_idle_for;
    case Action::close: return Member::close;
    case Action::drain: return Member::drain;
    case Action::cancel: return Member::cancel;
    case Action::shutdown: return Member::shutdown;
    case Action::purge: return Member::purge;
    case Action::pause:
    case Action::resume: return Member::pause;
    case Action::resize: return Member::resize;
    default: return std::nullopt;
  }
}

class Review {
 public:
  Review(const PoolDescription& pool, const Scenario& scenario)
      : pool_(pool), contract_(pool.contract), scenario_(scenario), order_(scenario) {
    std::size_t tasks = 0;
    for (const Operation& operation : scenario.operations()) {
      if (is_submit(operation.action)) tasks += has_child(operation.body) ? 2 : 1;
      a_task_throws_ |= operation.throws;
    }
    fits_ = tasks <= scenario.capacity;
    never_full_ = contract_.when_full == WhenFull::unbounded || (fits_ && contract_.exact_capacity);
  }

  Objection of_scenario() const {
    if (contract_.when_full == WhenFull::unbounded && !fits_) {
      return "an unbounded pool's capacity must cover every task";
    }
    if (scenario_.faults.early_timeouts && contract_.own_deadlines)
      return "the pool has deadlines of its own";
    if (scenario_.extra_workers != 0 && !contract_.elastic) return "the pool is not elastic";
    for (std::size_t index = 0; index < scenario_.operation_count; ++index) {
      if (const Objection objection = of_operation(index)) return objection;
    }
    return std::nullopt;
  }

 private:
  const Operation& at(std::size_t index) const { return scenario_.slots[index]; }

  // Whether another operation on the same pool as `index` satisfies `test(other, its action)`.
  template <class Test>
  bool any_other(std::size_t index, Test test) const {
    for (std::size_t other = 0; other < scenario_.operation_count; ++other) {
      if (other != index && at(other).pool == at(index).pool && test(other, at(other).action)) {
        return true;
      }
    }
    return false;
  }

  bool precedes_every_close(std::size_t index) const {
    return !any_other(index, [&](std::size_t other, Action action) {
      return is_close(action) && !order_.precedes(index, other);
    });
  }

  Objection of_operation(std::size_t index) const {
    const Operation& operation = at(index);
    const Action action = operation.action;
    if (const auto member = member_for(action); member && !pool_.has(*member)) {
      return "the adapter lacks a member that the scenario calls";
    }
    if (uses_second_pool(operation) && !contract_.multiple_pools) {
      return "the contract allows one pool only";
    }
    if (is_submit(action)) return of_submit(index);
    if (is_wait(action)) return of_wait(index);
    if (is_close(action)) return of_close(index);
    if (steers(action)) return of_steering(index);
    if (awaits(action) && !must_run(operation.argument, index)) {
      return "it waits for a task that need not run";
    }
    return std::nullopt;
  }

  // Whether the task of `submit`, if accepted, runs with no further help before `waiter` returns.
  bool must_run(std::size_t submit, std::size_t waiter) const {
    if (drops_when_full(contract_) && !never_full_) return false;
    if (contract_.caller_helps && contract_.threads == Threads::shared) return false;
    if (pool_.on_throw() == OnThrow::rethrown && a_task_throws_) return false;
    return !any_other(submit, [&](std::size_t other, Action action) {
      if (order_.precedes(waiter, other)) return false;
      if (action == Action::purge) return !order_.precedes(other, submit);
      if (action == Action::request_stop) return at(other).argument == submit;
      if (action == Action::cancel || action == Action::shutdown) return true;
      // Only a drain promises to run the backlog of a closed pool before its destructor.
      return is_close(action) &&
             (action == Action::close ||
              (contract_.after_close != AfterClose::refuses && !order_.precedes(submit, other)));
    });
  }

  Objection of_submit(std::size_t index) const {
    const Operation& operation = at(index);
    if (!contract_.concurrent_submit &&
        (operation.client != 0 || any_other(index, [&](std::size_t other, Action action) {
           return calls_pool(action) && !is_wait(action) && order_.concurrent(index, other);
         }))) {
      return "the contract allows one producer only";
    }
    if (operation.throws) {
      if (const Objection objection = of_throw(index)) return objection;
    }
    if (has_child(operation.body)) return of_parent(index);
    if (operation.body == Body::meets) return of_meeting(index);
    if (operation.body == Body::destroys_pool) return of_self_destruction(index);
    return std::nullopt;
  }

  Objection of_throw(std::size_t index) const {
    // Only submit is known to return a future.
    if (pool_.on_throw() == OnThrow::forbidden ||
        (contract_.on_throw == OnThrow::automatic && at(index).action != Action::submit)) {
      return "the contract forbids tasks to throw";
    }
    if (pool_.on_throw() != OnThrow::rethrown) return std::nullopt;
    const bool is_collected = any_other(index, [&](std::size_t other, Action action) {
      return action == Action::wait_idle && order_.precedes(index, other) &&
             precedes_every_close(other);
    });
    if (!is_collected || any_other(index, [](auto, Action action) { return steers(action); })) {
      return "an exception that is rethrown needs a wait to receive it";
    }
    return std::nullopt;
  }

  Objection of_parent(std::size_t index) const {
    const Body body = at(index).body;
    if (!contract_.submit_from_task || !contract_.concurrent_submit) {
      return "the contract forbids tasks to submit";
    }
    if (contract_.when_full == WhenFull::blocks && !never_full_) {
      return "a task could block on a full queue";
    }
    if (body == Body::submits_across) return of_crossing();
    const bool may_meet_a_close = contract_.after_close <= AfterClose::ignores;
    if (body == Body::capture_submits) {
      if (contract_.reentrant_captures && may_meet_a_close &&
          contract_.threads == Threads::joined) {
        return std::nullopt;
      }
      return "the contract forbids a capture's destructor to submit";
    }
    if (body == Body::waits_for_child) {
      const bool is_held_up = any_other(index, [&](std::size_t other, Action action) {
        return steers(action) || action == Action::purge || at(other).body == Body::meets;
      });
      if (!contract_.nested_wait || !pool_.has(Member::future) || is_held_up) {
        return "a task may not wait for its child here";
      }
    } else if (may_meet_a_close) {
      return std::nullopt;
    }
    const bool ends_in_time = any_other(index, [&](std::size_t other, Action action) {
      const bool sees_it_end =
          ((action == Action::await_end || action == Action::get) && at(other).argument == index) ||
          (action == Action::wait_idle && order_.precedes(index, other) &&
           !contract_.pause_keeps_backlog && !a_task_throws_);
      return sees_it_end && precedes_every_close(other);
    });
    if (!ends_in_time) return "a task could submit while its pool is closing";
    return std::nullopt;
  }

  // To the second pool a task of the first is an outside caller, which nothing must race.
  Objection of_crossing() const {
    for (const Operation& operation : scenario_.operations()) {
      const bool is_harmless = is_submit(operation.action) || awaits(operation.action) ||
                               (is_wait(operation.action) && contract_.concurrent_wait);
      if (operation.pool == 1 && !is_harmless) return "a task of the first pool uses the second";
      if (operation.pool == 1 && operation.throws) return "the first pool could get the exception";
    }
    return std::nullopt;
  }

  Objection of_meeting(std::size_t index) const {
    if (!contract_.work_conserving || !contract_.exact_workers ||
        contract_.threads == Threads::shared || scenario_.faults.failed_thread != 0 ||
        scenario_.faults.failed_allocation != 0) {
      return "the pool need not run tasks side by side";
    }
    std::size_t workers = scenario_.workers_of(at(index).pool);
    std::size_t attending = 0;
    bool was_interrupted = false;
    for (std::size_t other = 0; other < scenario_.operation_count; ++other) {
      const Operation& operation = at(other);
      if (operation.body == Body::meets) {
        if (operation.client != 0 || operation.pool != at(index).pool || was_interrupted) {
          return "the main thread must submit a meeting's tasks to one pool, and nothing between";
        }
        ++attending;
      } else if (steers(operation.action) && operation.client != 0) {
        return "a pause or a resize could wait for a task that waits for the others";
      } else if (operation.action == Action::resize && operation.pool == at(index).pool) {
        if (attending == 0) workers = operation.argument;
      }
      was_interrupted |= attending != 0 && operation.client == 0 && !is_submit(operation.action);
    }
    if (attending > workers) return "more tasks meet than there are workers";
    const OperationIndex point = meeting_point(scenario_);
    if (point == kNoOperation || !must_run(index, point) || !precedes_every_close(point)) {
      return "a task of a meeting need not run";
    }
    return std::nullopt;
  }

  Objection of_self_destruction(std::size_t index) const {
    if (!contract_.destroy_from_task) return "the contract forbids a task to destroy its pool";
    bool is_sole_user = index + 1 == scenario_.operation_count && at(index).client == 0 &&
                        !uses_second_pool(at(index)) && !at(index).throws && must_run(index, index);
    for (std::size_t other = 0; other < index; ++other) {
      const Operation& operation = at(other);
      is_sole_user &= order_.precedes(other, index) && !uses_second_pool(operation) &&
                      !has_child(operation.body) && !is_close(operation.action);
    }
    if (!is_sole_user) return "a task that destroys its pool must be the last to use it";
    return std::nullopt;
  }

  Objection of_wait(std::size_t index) const {
    if (!contract_.concurrent_wait &&
        (at(index).client != 0 || any_other(index, [&](std::size_t other, Action action) {
           return calls_pool(action) && order_.concurrent(index, other);
         }))) {
      return "the contract forbids a wait beside another thread's calls";
    }
    return std::nullopt;
  }

  // Whether `later`, which does not precede `close`, may be called.
  bool may_follow_close(std::size_t close, std::size_t later) const {
    const Action first = at(close).action;
    const Action action = at(later).action;
    const bool races = order_.concurrent(close, later);
    const AfterClose policy = contract_.after_close;
    if (is_close(action)) {
      if (contract_.concurrent_close) return true;
      return !races && policy != AfterClose::undefined &&
             ((first == Action::close && is_stop(action)) ||
              (first == Action::cancel && action == Action::drain));
    }
    if (policy == AfterClose::undefined || steers(action) || action == Action::purge) return false;
    if (policy == AfterClose::restarts) return !races && is_stop(first);
    // Tasks that a closed pool ignores, or keeps for its destructor, may hold a wait up for ever.
    if (is_wait(action)) {
      return policy == AfterClose::refuses &&
             (first != Action::close || contract_.destructor == Backlog::runs);
    }
    return true;
  }

  Objection of_close(std::size_t index) const {
    if (any_other(index, [&](std::size_t other, Action action) {
          return calls_pool(action) && !order_.precedes(other, index) &&
                 !may_follow_close(index, other);
        })) {
      return "the contract does not allow that call during or after a close";
    }
    return std::nullopt;
  }

  // Whether the operation may block for as long as its pool is paused.
  bool needs_workers(const Operation& operation) const {
    if (is_submit(operation.action)) {
      return operation.body == Body::destroys_pool ||
             (contract_.when_full == WhenFull::blocks && !never_full_ &&
              operation.action != Action::submit_for);
    }
    return awaits(operation.action) || operation.action == Action::wait_idle ||
           operation.action == Action::resize ||
           (is_close(operation.action) && operation.action != Action::cancel);
  }

  Objection of_steering(std::size_t index) const {
    const Action own = at(index).action;
    if (any_other(index, [&](std::size_t other, Action action) {
          if (steers(action)) return at(other).client != at(index).client;
          return own == Action::resize && calls_pool(action) && !is_submit(action) &&
                 order_.concurrent(index, other);
        })) {
      return "one client must pause, resume and resize, and only submits may race with a resize";
    }
    if (own == Action::resize) return std::nullopt;

    bool was_paused = false;
    std::size_t resume = kNoOperation;
    any_other(index, [&](std::size_t other, Action action) {
      if (action != Action::pause && action != Action::resume) return false;
      if (other < index) was_paused = action == Action::pause;
      if (other > index) resume = other;
      return other > index;
    });
    if (was_paused != (own == Action::resume)) return "pause and resume must alternate";
    if (own == Action::pause && any_other(index, [&](std::size_t other, Action) {
          const bool holds_up_resume = resume == kNoOperation || order_.precedes(other, resume);
          return needs_workers(at(other)) && !order_.precedes(other, index) && holds_up_resume;
        })) {
      return "it could block on a paused pool that nobody will resume";
    }
    return std::nullopt;
  }

  const PoolDescription& pool_;
  const Contract& contract_;
  const Scenario& scenario_;
  const Order order_;
  bool a_task_throws_ = false;
  bool fits_ = false;
  bool never_full_ = false;
};

}  // namespace

std::optional<std::string_view> objection(const PoolDescription& pool, const Scenario& scenario) {
  if (const Objection malformed = malformation(scenario)) return malformed;
  return Review(pool, scenario).of_scenario();
}

}  // namespace poolcheck::properties
