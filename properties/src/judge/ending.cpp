// What the way in which a run ended says about the pool.
#include <optional>

#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

// After one of these, a crash or a hang is most likely its consequence. Were it a second bug, it
// would also show in schedules that do not have the first.
constexpr InvariantSet kDerailing{Invariant::runs_at_most_once, Invariant::refused_never_runs,
                                  Invariant::closed_refuses,    Invariant::nothing_after_stopped,
                                  Invariant::workers_joined,    Invariant::stop_delivered,
                                  Invariant::idle_means_idle,   Invariant::no_crash};

bool has_returned(const Timeline& run, OperationIndex index) {
  const bool submits = is_submit(run.operation(index).action);
  return (submits ? run.tasks[task_of(index)].submit : run.calls[index]).returned != kNever;
}

bool stop_was_seen(const Timeline& run, Time awaited) {
  return std::any_of(run.events.begin() + awaited, run.events.end(), [&](const Event& event) {
    return event.kind == EventKind::stop_seen && event.subject == run.events[awaited].subject;
  });
}

bool is_of_unfinished_task(const Timeline& run, const Event& event) {
  return event.subject < run.task_count() && run.tasks[event.subject].ended == kNever;
}

std::optional<Violation> unmet_meeting(const Timeline& run, Time now) {
  const Event& event = run.events[now];
  if (event.kind != EventKind::awaits_meeting || !is_of_unfinished_task(run, event)) {
    return std::nullopt;
  }
  Violation violation{Invariant::parallelism, Symptom::too_few_running, kNoTask, kNoOperation, now};
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const TaskLife& life = run.tasks[task_of(index)];
    if (run.operation(index).body != Body::meets || life.refused()) continue;
    ++violation.expected;
    if (life.has_started()) ++violation.actual;
  }
  if (violation.actual == violation.expected) return std::nullopt;
  return violation;
}

// A task that was waiting for something that the pool owed it.
std::optional<Violation> unpaid_task(const Timeline& run, Time now) {
  const Event& event = run.events[now];
  if (!is_of_unfinished_task(run, event)) return std::nullopt;
  if (event.kind == EventKind::awaits_stop && !stop_was_seen(run, now)) {
    return Violation{Invariant::stop_delivered, Symptom::stop_missed, event.subject, kNoOperation,
                     now};
  }
  const auto index = static_cast<OperationIndex>(event.value);
  if (event.kind != EventKind::outlasts_call || index >= run.operation_count() ||
      has_returned(run, index)) {
    return std::nullopt;
  }
  const Operation& call = run.operation(index);
  if (is_timed(call.action) && call.argument <= kShortDeadlineMs) {
    return Violation{Invariant::timeouts_honest, Symptom::never_gave_up, kNoTask, index, now};
  }
  return Violation{Invariant::close_wakes_submitters, Symptom::submitter_left_blocked, kNoTask,
                   index, now};
}

bool a_task_is_running(const Timeline& run) {
  return std::any_of(
      run.tasks.begin(), run.tasks.begin() + run.task_count(),
      [](const TaskLife& life) { return life.has_started() && life.ended == kNever; });
}

bool was_left_behind_by_a_drain(const Timeline& run, const TaskLife& task) {
  if (!task.accepted() || task.has_started() || run.contract.after_close == AfterClose::restarts) {
    return false;
  }
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const Operation& call = run.operation(index);
    if (call.action == Action::drain && call.pool == task.pool && has_returned(run, index)) {
      return true;
    }
  }
  return false;
}

// A client that was waiting for something in particular.
std::optional<Violation> unpaid_client(const Timeline& run, OperationIndex index, bool spinning) {
  const Operation& operation = run.operation(index);
  const Time called = run.calls[index].called;
  if (called == kNever || has_returned(run, index)) return std::nullopt;
  if (operation.action == Action::rest && spinning && !a_task_is_running(run)) {
    return Violation{Invariant::idle_is_quiet, Symptom::spins_at_rest, kNoTask, index, called};
  }
  if (operation.action == Action::get && run.tasks[task_of(operation.argument)].ended != kNever) {
    return Violation{Invariant::future_resolves, Symptom::get_hangs, task_of(operation.argument),
                     index, called};
  }
  return std::nullopt;
}

std::optional<Violation> attribute_hang(const Timeline& run, bool spinning) {
  for (TaskId task = 0; task < run.task_count(); ++task) {
    if (was_left_behind_by_a_drain(run, run.tasks[task]) && !was_cancellable(run, task) &&
        !drops_when_full(run.contract)) {
      return Violation{Invariant::accepted_runs, manner_of_loss(run, run.tasks[task]), task};
    }
  }
  // An unpaid task keeps its worker from a meeting.
  for (const auto look : {unpaid_task, unmet_meeting}) {
    for (Time now = 0; now < run.events.size(); ++now) {
      if (auto violation = look(run, now)) return violation;
    }
  }
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    if (auto violation = unpaid_client(run, index, spinning)) return violation;
  }
  return std::nullopt;
}

// A submit that was blocked when all was quiet, and came back after a close began.
bool close_woke_a_submitter(const Timeline& run) {
  if (run.contract.when_full != WhenFull::blocks) return false;
  for (TaskId task = 0; task < run.task_count(); task += 2) {
    const Call& submit = run.tasks[task].submit;
    const Time closing = run.pools[run.tasks[task].pool].closing;
    if (submit.returned != kNever && submit.called < closing && closing < submit.returned &&
        run.first_quiet_after(submit.called) < closing) {
      return true;
    }
  }
  return false;
}

}  // namespace

void check_ending(const Timeline& run, const scheduler::Outcome& outcome, Verdict& verdict) {
  if (run.finished) {
    verdict.judgement().exercised |= {Invariant::no_hang, Invariant::no_crash,
                                      Invariant::no_use_after_free, Invariant::no_data_race};
  }
  if (close_woke_a_submitter(run)) verdict.exercise(Invariant::close_wakes_submitters);
  if (verdict.broke_any(kDerailing)) return;

  const std::optional<Invariant> broken = broken_by(outcome);
  if (!broken) {
    const bool history_is_whole = run.events.size() < History::kCapacity;
    if (outcome.ending == scheduler::Ending::exited && !run.finished && history_is_whole) {
      verdict.report({Invariant::no_crash, Symptom::exited_early});
    }
    return;
  }
  // Whoever else waits in vain, threads that wait for one another are the cause.
  if (broken == Invariant::no_hang && outcome.cycle == 0) {
    if (auto violation = attribute_hang(run, outcome.ending == scheduler::Ending::livelock)) {
      verdict.report(*violation);
      return;
    }
  }
  verdict.report({*broken, Symptom::ending, kNoTask, kNoOperation, kNoEvent, outcome.status,
                  static_cast<std::int32_t>(outcome.ending), outcome.signature});
}

}  // namespace poolcheck::properties::judging
