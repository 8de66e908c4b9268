// What the driver and the tasks saw for themselves: threads, copies, tokens and counters.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

constexpr std::size_t kCounterCount = static_cast<std::size_t>(Counter::waiting) + 1;

struct Tally {
  std::int32_t accepted = 0, refused = 0, succeeded = 0, failed = 0, unstarted = 0;
  std::int32_t run_by_submitter = 0;
  bool is_certain = true;
};

Tally tally_tasks(const Timeline& run, std::size_t pool, Time now) {
  Tally tally;
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (life.pool != pool || life.submit.called > now) continue;
    const bool ignored = run.contract.after_close == AfterClose::ignores &&
                         run.pools[pool].closing < life.submit.returned;
    // Pools differ on how they count these.
    if (run.submit_was_sabotaged(life) || ignored || (!life.refused() && !life.accepted()) ||
        (life.stop_requested && life.started < now)) {
      tally.is_certain = false;
    }
    ++(life.refused() ? tally.refused : tally.accepted);
    if (life.refused()) continue;
    ++(life.ended > now ? tally.unstarted : run.throws(task) ? tally.failed : tally.succeeded);
    if (life.ran_inside_submit()) ++tally.run_by_submitter;
  }
  return tally;
}

// The counters directly follow `at_rest`, unless a polling worker woke while they were being read.
void check_counters(const Timeline& run, Time at_rest, Verdict& verdict) {
  if (at_rest + kCounterCount >= run.events.size()) return;
  const std::span<const Event> readings = run.events.subspan(at_rest + 1, kCounterCount);
  if (!std::all_of(readings.begin(), readings.end(),
                   [](const Event& event) { return event.kind == EventKind::counter; })) {
    return;
  }
  const OperationIndex index = run.events[at_rest].subject;
  const std::size_t pool = run.operation(index).pool;
  const Tally tally = tally_tasks(run, pool, at_rest);
  // Workers that sleep between polls are not at rest while there is a task for them to take.
  const bool has_work = readings.back().value != 0 && !run.paused_during(pool, at_rest, at_rest);
  const bool has_counters =
      std::any_of(readings.begin(), readings.end() - 1,
                  [](const Event& event) { return event.value != Stats::kUnknown; });
  if (!tally.is_certain || has_work || !has_counters) return;
  verdict.exercise(Invariant::counters_exact);

  const auto reading = [&](Counter counter) {
    return readings[static_cast<std::size_t>(counter)].value;
  };
  const auto is_known = [&](Counter counter) { return reading(counter) != Stats::kUnknown; };
  const auto require = [&](Counter counter, bool holds, std::int32_t expected) {
    if (!is_known(counter) || holds) return;
    verdict.report({Invariant::counters_exact, Symptom::counter_wrong, kNoTask, index,
                    at_rest + 1 + static_cast<Time>(counter), expected, reading(counter), 0,
                    static_cast<std::uint8_t>(counter)});
  };
  // A counter may or may not take in `optional`, and tasks that their submitter ran.
  const auto require_count = [&](Counter counter, std::int32_t certain, std::int32_t optional) {
    const std::int32_t value = reading(counter);
    const bool holds = value == certain || value == certain + optional;
    require(counter, holds || tally.run_by_submitter != 0, certain);
  };
  require_count(Counter::submitted, tally.accepted, tally.refused);
  require_count(Counter::completed, tally.succeeded, tally.failed);
  // An exception that goes into a future may never be seen by the pool.
  const bool failures_unseen = run.pool.has(Member::future) && reading(Counter::failed) == 0 &&
                               reading(Counter::completed) != tally.succeeded;
  if (!failures_unseen) require_count(Counter::failed, tally.failed, 0);
  // A task dropped on arrival may count as refused, as dropped or as both.
  const bool drops_newest = run.contract.when_full == WhenFull::drops_newest;
  if (!drops_newest) require_count(Counter::refused, tally.refused, 0);
  require(Counter::active, reading(Counter::active) == 0, 0);

  const std::int32_t waiting = reading(Counter::waiting);
  const std::int32_t queued = reading(Counter::queued);
  require(Counter::queued, queued >= 0 && queued <= waiting, waiting);
  const std::int32_t gone =
      std::max(0, reading(Counter::cancelled)) + std::max(0, reading(Counter::dropped));
  const std::int32_t at_least = tally.unstarted - (is_known(Counter::queued) ? queued : waiting);
  const std::int32_t at_most = tally.unstarted + (drops_newest ? tally.refused : 0);
  // With only one of the two counters, it need not count what the other would.
  const bool was_cancelled =
      (run.actions.bits &
       faults::EnumSet{Action::cancel, Action::shutdown, Action::purge, Action::request_stop}
           .bits) != 0;
  const bool counts_all =
      is_known(Counter::dropped) && (is_known(Counter::cancelled) || !was_cancelled);
  // A running task that is cancelled may count as cancelled too.
  const std::int32_t slack = run.actions.contains(Action::cancel) ? tally.succeeded : 0;
  require(is_known(Counter::dropped) ? Counter::dropped : Counter::cancelled,
          gone <= at_most + slack && (gone >= at_least || !counts_all), at_least);
}

void check_threads_left(const Event& event, Time now, Verdict& verdict) {
  verdict.exercise(Invariant::workers_joined);
  // A task that outlives its pool says more than the worker that runs it.
  if (event.value == 0 || verdict.broke_any({Invariant::nothing_after_stopped})) return;
  verdict.report({Invariant::workers_joined, Symptom::threads_left, kNoTask, kNoOperation, now, 0,
                  event.value});
}

}  // namespace

void check_observations(const Timeline& run, Verdict& verdict) {
  if (run.finished && run.task_count() != 0) verdict.exercise(Invariant::captures_released);
  for (Time now = 0; now < run.events.size(); ++now) {
    const Event& event = run.events[now];
    const auto report = [&](Invariant invariant, Symptom symptom) {
      verdict.report({invariant, symptom, event.subject, kNoOperation, now, 0, event.value});
    };
    switch (event.kind) {
      case EventKind::threads_left: check_threads_left(event, now, verdict); break;
      case EventKind::stop_seen: verdict.exercise(Invariant::stop_delivered); break;
      case EventKind::stop_missed: report(Invariant::stop_delivered, Symptom::stop_missed); break;
      case EventKind::awaits_meeting: verdict.exercise(Invariant::parallelism); break;
      case EventKind::destroyed_twice:
        report(Invariant::captures_released, Symptom::destroyed_twice);
        break;
      case EventKind::copies_held:
        report(Invariant::captures_released,
               event.detail == 0 ? Symptom::copies_held_at_rest : Symptom::copies_leaked);
        break;
      case EventKind::at_rest:
        verdict.exercise(Invariant::idle_is_quiet);
        if (event.subject < run.operation_count()) check_counters(run, now, verdict);
        break;
      default: break;
    }
  }
}

}  // namespace poolcheck::properties::judging
