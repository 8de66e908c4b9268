// Waits for idle, pauses and deadlines.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

bool wait_covers(const Timeline& run, OperationIndex wait, TaskId task) {
  const TaskLife& life = run.tasks[task];
  if (!life.accepted() || life.pool != run.operation(wait).pool ||
      !run.order.precedes(operation_of(task), wait)) {
    return false;
  }
  if (!is_child(task)) return true;
  // The wait sees the parent through, and so sees a child that the parent's body submitted.
  const Body body = run.operation(operation_of(task)).body;
  return (body == Body::submits_child || body == Body::waits_for_child) &&
         life.submit.returned < run.calls[wait].called;
}

// A task that never ran was left waiting only if nothing but the destructor could have dropped it.
// Where the destructor could not, it has been lost, and is reported as that.
bool waited_for_the_destructor(const Timeline& run, TaskId task) {
  return run.finished && run.contract.destructor == Backlog::dropped &&
         !drops_when_full(run.contract) && !was_cancellable(run, task);
}

void check_wait(const Timeline& run, OperationIndex wait, Verdict& verdict) {
  const Call& call = run.calls[wait];
  const std::size_t pool = run.operation(wait).pool;
  if (call.returned == kNever || call.result != Result::ok) return;
  if (run.pools[pool].closing < call.returned) return;  // A close may send waiters away.
  const bool paused = run.paused_during(pool, call.called, call.returned);
  for (TaskId task = 0; task < task_of(wait); ++task) {
    if (!wait_covers(run, wait, task)) continue;
    verdict.exercise(Invariant::idle_means_idle);
    const TaskLife& life = run.tasks[task];
    if (life.ended < call.returned) continue;
    if (!life.has_started() && !waited_for_the_destructor(run, task)) continue;
    const bool held_by_pause = paused && life.started > call.called;
    if (held_by_pause && run.contract.pause_keeps_backlog) continue;
    verdict.report({Invariant::idle_means_idle,
                    held_by_pause ? Symptom::wait_skipped_paused : Symptom::wait_returned_early,
                    task, wait, call.returned, 0, life.started < call.returned});
  }
}

Time end_of_pause(const Timeline& run, OperationIndex pause) {
  const std::size_t pool = run.operation(pause).pool;
  for (OperationIndex index = pause + 1; index < run.operation_count(); ++index) {
    if (run.operation(index).action == Action::resume && run.operation(index).pool == pool) {
      return std::min(run.calls[index].called, run.pools[pool].closing);
    }
  }
  return run.pools[pool].closing;
}

}  // namespace

void check_waits(const Timeline& run, Verdict& verdict) {
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    if (is_wait(run.operation(index).action)) check_wait(run, index, verdict);
  }
}

void check_pauses(const Timeline& run, Verdict& verdict) {
  if (!run.actions.contains(Action::pause)) return;
  for (OperationIndex pause = 0; pause < run.operation_count(); ++pause) {
    const Time from = run.calls[pause].returned;
    if (run.operation(pause).action != Action::pause || from == kNever) continue;
    const Time to = end_of_pause(run, pause);
    const Time quiet = run.first_quiet_after(from);
    for (TaskId task = 0; task < run.task_count(); ++task) {
      const TaskLife& life = run.tasks[task];
      if (life.pool != run.operation(pause).pool || life.submit.called >= to) continue;
      // Until all is quiet, a worker may start a task that it took before the pause.
      const bool was_queued =
          run.order.precedes(pause, operation_of(task)) || (quiet < to && life.started > quiet);
      if (!was_queued) continue;
      verdict.exercise(Invariant::pause_holds);
      if (life.on_worker() && life.started < to) {
        verdict.report(
            {Invariant::pause_holds, Symptom::started_while_paused, task, pause, life.started});
      }
    }
  }
}

void check_deadlines(const Timeline& run, Verdict& verdict) {
  // Pools round deadlines to whole milliseconds.
  constexpr std::int32_t kToleranceMicroseconds = 1000;
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Operation& operation = run.operation(index);
    if (!is_timed(operation.action)) continue;
    const bool submits = is_submit(operation.action);
    const TaskLife& task = run.tasks[task_of(index)];
    const Call& call = submits ? task.submit : run.calls[index];
    if (call.returned == kNever || run.pools[operation.pool].closing < call.returned) continue;
    const bool has_other_reason =
        submits ? run.contract.when_full != WhenFull::blocks || run.submit_was_sabotaged(task)
                : run.paused_during(operation.pool, call.called, call.returned);
    if (has_other_reason || !(submits ? task.refused() : call.result == Result::refused)) continue;
    verdict.exercise(Invariant::timeouts_honest);
    const std::int32_t deadline = 1000 * operation.argument;
    if (call.microseconds + std::int64_t{kToleranceMicroseconds} < deadline) {
      verdict.report({Invariant::timeouts_honest, Symptom::gave_up_early, kNoTask, index,
                      call.returned, deadline, call.microseconds});
    }
  }
}

}  // namespace poolcheck::properties::judging
