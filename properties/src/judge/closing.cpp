// What a close, a cancel and the destructor promise.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

void check_nothing_runs_after(const Timeline& run, std::size_t pool, const Call& stop,
                              OperationIndex index, Verdict& verdict) {
  if (stop.returned == kNever || stop.result != Result::ok) return;
  const bool restarts = run.contract.after_close == AfterClose::restarts && index != kNoOperation;
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (life.pool != pool || !life.was_submitted()) continue;
    verdict.exercise(Invariant::nothing_after_stopped);
    // A client that runs a task is inside a call of its own, which the stop need not wait for.
    if (!life.has_started() || life.on_client || life.ended < stop.returned) continue;
    if (restarts && life.submit.returned > stop.called) continue;
    verdict.report({Invariant::nothing_after_stopped, Symptom::ran_after_stop, task, index,
                    std::max(life.started, stop.returned), 0, life.started > stop.returned});
  }
}

// The first time at which a drain or a shutdown could have overruled a cancel.
Time first_drain(const Timeline& run, std::size_t pool) {
  Time first = kNever;
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Operation& operation = run.operation(index);
    if (operation.pool == pool && is_stop(operation.action) && operation.action != Action::cancel) {
      first = std::min(first, run.calls[index].called);
    }
  }
  return first;
}

}  // namespace

void check_closed_refuses(const Timeline& run, Verdict& verdict) {
  const AfterClose policy = run.contract.after_close;
  if (policy != AfterClose::refuses && policy != AfterClose::ignores) return;
  for (OperationIndex close = 0; close < run.operation_count(); ++close) {
    if (!is_close(run.operation(close).action) || run.calls[close].result != Result::ok) continue;
    for (OperationIndex index = close + 1; index < run.operation_count(); ++index) {
      const TaskLife& life = run.tasks[task_of(index)];
      if (life.submit.returned == kNever || life.pool != run.operation(close).pool ||
          !run.order.precedes(close, index)) {
        continue;
      }
      verdict.exercise(Invariant::closed_refuses);
      const bool may_yet_be_refused = run.pool.has(Member::is_refusal) && life.read == kNever;
      if (life.has_started() ||
          (policy == AfterClose::refuses && life.accepted() && !may_yet_be_refused)) {
        verdict.report({Invariant::closed_refuses, Symptom::accepted_after_close, task_of(index),
                        close, life.submit.returned, 0, life.has_started()});
      }
    }
  }
}

void check_stopped(const Timeline& run, Verdict& verdict) {
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Operation& operation = run.operation(index);
    if (is_stop(operation.action)) {
      check_nothing_runs_after(run, operation.pool, run.calls[index], index, verdict);
    }
  }
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) {
    // A destructor that a task calls cannot wait for that task, nor for what is queued behind it.
    if (run.pools[pool].destroyed_by_task) continue;
    check_nothing_runs_after(run, pool, run.pools[pool].destroy, kNoOperation, verdict);
  }
}

// A worker may have taken a task just before the cancel and start it just after. But once all has
// been quiet, every task that was taken has started, and the cancel has done what it can.
void check_cancels(const Timeline& run, Verdict& verdict) {
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Operation& operation = run.operation(index);
    const Call& call = run.calls[index];
    const bool purges = operation.action == Action::purge;
    if (!purges && operation.action != Action::cancel) continue;
    const Time quiet = run.first_quiet_after(purges ? call.returned : call.called);
    if (quiet == kNever) continue;
    const Time overruled = purges ? kNever : first_drain(run, operation.pool);
    for (TaskId task = 0; task < run.task_count(); ++task) {
      const TaskLife& life = run.tasks[task];
      if (life.pool != operation.pool || !life.accepted() || life.started < quiet ||
          is_child(task) || !run.order.precedes(operation_of(task), index)) {
        continue;
      }
      verdict.exercise(Invariant::cancel_cancels);
      if (life.started < overruled) {
        verdict.report(
            {Invariant::cancel_cancels, Symptom::started_after_cancel, task, index, life.started});
      }
    }
  }
}

void check_calls_return(const Timeline& run, Verdict& verdict) {
  const Time sabotaged = std::min(run.thread_refused, run.allocation_refused);
  const auto check = [&](const Call& call, Symptom symptom, OperationIndex index) {
    if (call.result == Result::other_error && sabotaged > call.returned) {
      verdict.report({Invariant::no_crash, symptom, kNoTask, index, call.returned});
    }
  };
  for (const PoolLife& pool : run.pools) {
    check(pool.construct, Symptom::constructor_threw, kNoOperation);
    check(pool.destroy, Symptom::call_threw, kNoOperation);
  }
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    // A pool may tell a waiter that it has been closed by throwing.
    const Operation& operation = run.operation(index);
    if (is_wait(operation.action) &&
        run.pools[operation.pool].closing < run.calls[index].returned) {
      continue;
    }
    check(run.calls[index], Symptom::call_threw, index);
  }
}

}  // namespace poolcheck::properties::judging
