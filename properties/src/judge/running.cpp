// Whether each task ran as often as it should have, and what its future says.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

// Whether some call of the task's pool that `matches` had not returned before it was submitted.
template <class Matches>
bool any_call_reaches(const Timeline& run, const TaskLife& task, Matches matches) {
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Call& call = run.calls[index];
    if (call.called != kNever && call.returned > task.submit.called &&
        run.operation(index).pool == task.pool && matches(run.operation(index).action)) {
      return true;
    }
  }
  return false;
}

bool discards(Action action) {
  return action == Action::cancel || action == Action::shutdown || action == Action::purge;
}

bool destructor_may_drop(const Timeline& run, const TaskLife& task) {
  if (any_call_reaches(run, task, [](Action action) { return action == Action::drain; })) {
    return false;
  }
  const Time destroying = run.pools[task.pool].destroy.called;
  return run.contract.destructor == Backlog::dropped ||
         (run.contract.pause_keeps_backlog && run.paused_during(task.pool, destroying, destroying));
}

// When the last submit that could have pushed `victim` out of the queue returned, or 0.
Time last_possible_eviction(const Timeline& run, TaskId victim) {
  Time last = 0;
  for (TaskId task = run.task_count(); task-- > 0;) {
    const TaskLife& life = run.tasks[task];
    if (task != victim && life.was_submitted() && life.pool == run.tasks[victim].pool &&
        life.submit.returned > std::max(last, run.tasks[victim].submit.called) &&
        may_have_been_full(run, task)) {
      last = life.submit.returned;
    }
  }
  return last;
}

bool an_older_task_stayed_queued(const Timeline& run, TaskId victim, Time until) {
  const TaskLife& dropped = run.tasks[victim];
  const Time quiet = run.first_quiet_after(until);
  if (quiet == kNever || run.pools[dropped.pool].has_children) return false;
  for (TaskId task = 0; task < victim; task += 2) {
    const TaskLife& life = run.tasks[task];
    if (life.pool == dropped.pool && life.has_started() && life.started > quiet &&
        run.order.precedes(operation_of(task), operation_of(victim))) {
      return true;
    }
  }
  return false;
}

// Returns whether the policy for a full queue accounts for the loss, rightly or wrongly.
bool judge_as_overflow(const Timeline& run, TaskId task, Verdict& verdict) {
  if (!drops_when_full(run.contract)) return false;
  if (!run.contract.exact_capacity) return true;
  const bool may_be_newest = may_have_been_full(run, task);
  if (run.contract.when_full == WhenFull::drops_newest && may_be_newest) return true;
  const Time evicted_by = last_possible_eviction(run, task);
  if (evicted_by == 0 && !may_be_newest) return false;
  if (run.contract.when_full == WhenFull::drops_newest || evicted_by == 0 ||
      an_older_task_stayed_queued(run, task, evicted_by)) {
    verdict.report({Invariant::capacity_respected, Symptom::wrong_victim, task});
  }
  return true;
}

bool future_is_faithful(const Timeline& run, TaskId task) {
  const TaskLife& life = run.tasks[task];
  if (life.future == Result::other_error) {
    // A task that is told to stop may be reported as cancelled although it ran.
    const bool torn_down = run.contract.destructor == Backlog::dropped &&
                           run.pools[life.pool].destroy.called < life.ended;
    return was_cancellable(run, task) || torn_down || run.allocation_refused != kNever;
  }
  if (life.ended > life.read) return false;
  return run.throws(task) ? life.future == Result::task_error && life.future_value == task
                          : life.future == Result::ok && life.future_value == value_of(task);
}

}  // namespace

Symptom manner_of_loss(const Timeline& run, const TaskLife& task) {
  const PoolLife& pool = run.pools[task.pool];
  if (task.submit.returned > pool.closing) return Symptom::lost_while_closing;
  if (run.paused_during(task.pool, pool.closing, pool.closing)) return Symptom::lost_while_paused;
  return pool.closing < pool.destroy.called ? Symptom::lost_at_close : Symptom::lost;
}

bool was_cancellable(const Timeline& run, TaskId task) {
  const TaskLife& life = run.tasks[task];
  const PoolLife& pool = run.pools[life.pool];
  // A pool that rethrows may give up the rest of the group of tasks that the thrower was in.
  const bool group_failed = run.pool.on_throw() == OnThrow::rethrown && pool.first_throw != kNever;
  const bool ignored =
      run.contract.after_close == AfterClose::ignores && pool.closing < life.submit.returned;
  return life.stop_requested || group_failed || ignored || any_call_reaches(run, life, discards);
}

void check_runs(const Timeline& run, Verdict& verdict) {
  for (Time now = 0; now < run.events.size(); ++now) {
    const Event& event = run.events[now];
    if (event.kind == EventKind::empty_task_called) {
      verdict.report(
          {Invariant::runs_at_most_once, Symptom::empty_task_called, kNoTask, kNoOperation, now});
    }
    if (event.kind != EventKind::task_started || event.subject >= run.task_count()) continue;
    verdict.exercise(Invariant::runs_at_most_once);
    if (run.tasks[event.subject].started != now) {
      verdict.report(
          {Invariant::runs_at_most_once, Symptom::ran_twice, event.subject, kNoOperation, now});
    }
  }
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (!life.refused() && life.submit.result != Result::resolved) continue;
    verdict.exercise(Invariant::refused_never_runs);
    if (life.refused() && life.has_started()) {
      verdict.report(
          {Invariant::refused_never_runs, Symptom::refused_ran, task, kNoOperation, life.started});
    }
  }
}

void check_futures(const Timeline& run, Verdict& verdict) {
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (life.read == kNever) continue;
    verdict.exercise(Invariant::future_resolves);
    Violation violation{Invariant::result_faithful, Symptom::wrong_result, task, kNoOperation,
                        life.read};
    if (life.future == Result::pending) {
      violation.invariant = Invariant::future_resolves;
      violation.symptom = Symptom::future_pending;
      verdict.report(violation);
    } else if (life.has_started()) {
      verdict.exercise(Invariant::result_faithful);
      violation.expected = static_cast<std::int32_t>(life.future);
      violation.actual = life.future_value;
      if (!future_is_faithful(run, task)) verdict.report(violation);
    } else if (life.future == Result::ok || life.future == Result::task_error) {
      violation.symptom = Symptom::result_without_run;
      verdict.report(violation);
    }
  }
}

void check_rethrows(const Timeline& run, Verdict& verdict) {
  if (!run.fired.contains(faults::Kind::throws)) return;
  const bool rethrows = run.pool.on_throw() == OnThrow::rethrown;
  bool any_rethrown = false;
  TaskId thrower = kNoTask;
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (!run.throws(task) || life.ended == kNever) continue;
    verdict.exercise(Invariant::result_faithful);
    thrower = task;
    any_rethrown |= life.rethrows != 0;
    // A task that its submitter ran may throw straight through the submit.
    const bool through_submit =
        life.ran_inside_submit() && life.submit.result == Result::task_error;
    if (life.rethrows > 1) {
      verdict.report({Invariant::result_faithful, Symptom::rethrown_twice, task});
    } else if (life.rethrows == 1 && !rethrows && !through_submit) {
      verdict.report({Invariant::result_faithful, Symptom::rethrown_unexpectedly, task});
    }
  }
  // A pool may keep only one of several exceptions. A legal scenario waits after every throw.
  if (rethrows && run.finished && thrower != kNoTask && !any_rethrown) {
    verdict.report({Invariant::result_faithful, Symptom::never_rethrown, thrower});
  }
}

void check_losses(const Timeline& run, Verdict& verdict) {
  // A task that is called after being moved from has been lost for that reason.
  if (!run.finished || verdict.broke_any({Invariant::runs_at_most_once})) return;
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    // A future that failed at once is a refusal if the pool had a reason for one.
    const bool failed_for_no_reason = life.submit.result == Result::resolved && !life.refused() &&
                                      run.pools[life.pool].closing > life.submit.returned &&
                                      !run.submit_was_sabotaged(life);
    if (!life.accepted() && !failed_for_no_reason) continue;
    verdict.exercise(Invariant::accepted_runs);
    if (life.has_started() || destructor_may_drop(run, life) || was_cancellable(run, task) ||
        judge_as_overflow(run, task, verdict)) {
      continue;
    }
    verdict.report({Invariant::accepted_runs, manner_of_loss(run, life), task});
  }
}

}  // namespace poolcheck::properties::judging
