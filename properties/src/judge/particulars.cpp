// What tells apart two bugs that break a promise in the same way.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

// Whether the pool, still open, let a client see that it had nothing more to do for this task.
bool was_given_up_while_open(const Timeline& run, TaskId task) {
  const TaskLife& life = run.tasks[task];
  const Time closing = run.pools[life.pool].closing;
  if (run.paused_during(life.pool, life.submit.called, closing)) return false;
  int running = 0;
  for (Time now = 0; now < run.events.size() && now < closing; ++now) {
    const Event& event = run.events[now];
    if (event.kind == EventKind::task_started) ++running;
    if (event.kind == EventKind::task_ended) --running;
    const bool is_idle =
        event.kind == EventKind::at_rest || (event.kind == EventKind::quiet && running == 0);
    if (is_idle && now > life.submit.returned) return true;
  }
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Call& call = run.calls[index];
    if (is_wait(run.operation(index).action) && run.operation(index).pool == life.pool &&
        call.result == Result::ok && call.called > life.submit.returned &&
        call.returned < closing) {
      return true;
    }
  }
  return life.read < closing;
}

Particulars place_of_drop(const Timeline& run, TaskId task) {
  const Drop* drop = run.history.drop_of(task);
  const bool is_known = drop != nullptr && run.history.task_drops[task].is_pools_doing;
  return {.drop = is_known ? drop->signature : 0};
}

// A C pool destroys nothing, and a future may keep its task alive. Then only the time is known.
Particulars particulars_of_loss(const Timeline& run, TaskId task) {
  const Particulars place = place_of_drop(run, task);
  if (place.drop != 0) return place;
  if (!run.finished) return {.incomplete = true};
  return {.detail = was_given_up_while_open(run, task)};
}

Particulars blame_call(const Timeline& run, OperationIndex index, bool detail = false) {
  if (index >= run.operation_count()) return {.blame = Blame::destructor};
  return {Blame::call, run.operation(index).action, detail};
}

Particulars blame_submit(const Timeline& run, TaskId task, bool detail = false) {
  return {Blame::submit, is_child(task) ? Action::submit : run.operation(operation_of(task)).action,
          detail};
}

}  // namespace

Particulars particulars_of(const Timeline& run, const Violation& violation) {
  const TaskId task = violation.task;
  if (task != kNoTask && task >= run.task_count()) return {};
  if (is_loss(violation.symptom)) return particulars_of_loss(run, task);
  switch (violation.symptom) {
    case Symptom::destroyed_twice: return place_of_drop(run, task);
    case Symptom::call_threw:
    case Symptom::submitter_left_blocked:
    case Symptom::started_after_cancel:
    case Symptom::ran_after_stop:
    case Symptom::wait_skipped_paused:
    case Symptom::overfull:
    case Symptom::gave_up_early:
    case Symptom::never_gave_up: return blame_call(run, violation.operation);
    // It overlooked either the queue or the running tasks.
    case Symptom::wait_returned_early:
      return blame_call(run, violation.operation, violation.actual != 0);
    case Symptom::refused_ran:
    case Symptom::accepted_after_close:
    case Symptom::full_too_soon: return blame_submit(run, task);
    case Symptom::wrong_policy: return blame_submit(run, task, violation.actual != 0);
    case Symptom::future_pending:
    case Symptom::copies_leaked: return {.detail = run.tasks[task].has_started()};
    case Symptom::wrong_result: return {.detail = run.tasks[task].future == Result::other_error};
    case Symptom::counter_wrong: return {.detail = violation.counter};
    default: return {};
  }
}

}  // namespace poolcheck::properties::judging
