// The queue's length and order, and the number of tasks that run at once.
//
// The history does not show when a worker takes a task, only when the task starts. So the length
// of the queue is known within bounds, and each check uses the bound that favours the pool.
#include "judge/verdict.hpp"

namespace poolcheck::properties::judging {
namespace {

bool knows_its_workers(const Contract& contract) {
  return contract.exact_workers && contract.threads != Threads::shared;
}

void check_refusal(const Timeline& run, TaskId task, Verdict& verdict) {
  const WhenFull policy = run.contract.when_full;
  const bool timed = !is_child(task) && is_timed(run.operation(operation_of(task)).action);
  const bool may_refuse =
      policy != WhenFull::unbounded &&
      (timed || (policy != WhenFull::blocks && policy != WhenFull::caller_runs));
  Violation violation{Invariant::capacity_respected,   Symptom::wrong_policy, task, kNoOperation,
                      run.tasks[task].submit.returned, run.scenario.capacity};
  if (may_refuse) {
    if (!run.contract.exact_capacity || may_have_been_full(run, task)) return;
    violation.symptom = Symptom::full_too_soon;
  }
  verdict.report(violation);
}

void check_run_by_submitter(const Timeline& run, TaskId task, Verdict& verdict) {
  const Contract& contract = run.contract;
  if (contract.caller_helps || contract.when_full == WhenFull::unbounded || is_child(task)) return;
  Violation violation{Invariant::capacity_respected, Symptom::wrong_policy, task, kNoOperation,
                      run.tasks[task].started,       run.scenario.capacity, 1};
  if (contract.when_full == WhenFull::caller_runs) {
    if (!contract.exact_capacity || may_have_been_full(run, task)) return;
    violation.symptom = Symptom::full_too_soon;
  }
  verdict.report(violation);
}

}  // namespace

// A task counts as queued from its submit's call until the first quiet time after its start: a
// lock-free queue may keep a slot busy for as long as some thread is half-way through it. One that
// a waiting thread took out of turn may keep its slot, as a cancelled one may, and counts for good.
bool may_have_been_full(const Timeline& run, TaskId task) {
  const TaskLife& subject = run.tasks[task];
  const Time quiet = run.last_quiet_before(subject.submit.called);
  std::size_t queued = 0;
  for (TaskId other = 0; other < run.task_count() && queued < run.scenario.capacity; ++other) {
    const TaskLife& life = run.tasks[other];
    const bool left_in_turn = life.on_worker() || life.ran_inside_submit();
    const bool has_left =
        (left_in_turn && life.started < quiet) || (life.refused() && life.submit.returned < quiet);
    if (other != task && life.pool == subject.pool && !has_left &&
        life.submit.called < subject.submit.returned) {
      ++queued;
    }
  }
  return queued >= run.scenario.capacity;
}

void check_backpressure(const Timeline& run, Verdict& verdict) {
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskLife& life = run.tasks[task];
    if (life.submit.returned >= run.pools[life.pool].closing || run.submit_was_sabotaged(life)) {
      continue;
    }
    if (life.refused()) {
      verdict.exercise(Invariant::capacity_respected);
      check_refusal(run, task, verdict);
    } else if (life.ran_inside_submit()) {
      check_run_by_submitter(run, task, verdict);
    }
  }
}

void check_occupancy(const Timeline& run, Verdict& verdict) {
  if (!knows_its_workers(run.contract)) return;
  const bool bounded = run.contract.when_full != WhenFull::unbounded && run.contract.exact_capacity;
  // Only tasks that start later count as waiting: the others may have been dropped by now.
  std::array<std::int32_t, kMaxPools> waiting{};
  std::array<std::int32_t, kMaxPools> running{};
  for (Time now = 0; now < run.events.size(); ++now) {
    const Event& event = run.events[now];
    if (event.kind < EventKind::submit_returned || event.kind > EventKind::task_ended ||
        event.subject >= run.task_count()) {
      continue;
    }
    const TaskLife& life = run.tasks[event.subject];
    const PoolLife& pool = run.pools[life.pool];
    const auto limit = static_cast<std::int32_t>(pool.worker_limit);
    // Tasks that a client takes, or that a task submits, may pass through queues of their own.
    const bool waits =
        life.on_worker() && life.submit.returned < life.started && !pool.has_children;

    if (now == life.started) {
      if (waits) --waiting[life.pool];
      if (life.on_worker() && ++running[life.pool] > limit) {
        verdict.report({Invariant::parallelism, Symptom::too_many_running, kNoTask, kNoOperation,
                        now, limit, running[life.pool]});
      }
    } else if (now == life.ended) {
      if (life.on_worker()) --running[life.pool];
    } else if (now == life.submit.returned && waits) {
      const std::int32_t queued = ++waiting[life.pool] - std::max(0, limit - running[life.pool]);
      if (!bounded || queued < run.scenario.capacity) continue;
      verdict.exercise(Invariant::capacity_respected);
      if (queued > run.scenario.capacity) {
        verdict.report({Invariant::capacity_respected, Symptom::overfull, kNoTask,
                        operation_of(event.subject), now, run.scenario.capacity, queued});
      }
    }
  }
}

void check_fifo(const Timeline& run, Verdict& verdict) {
  // A pool that grows under load may hand the newest task to the new worker.
  if (!run.contract.fifo || run.scenario.extra_workers != 0) return;
  std::array<std::array<TaskId, kMaxClients>, kMaxPools> latest_to_start;
  for (auto& clients : latest_to_start) clients.fill(kNoTask);
  for (OperationIndex index = 0; index < run.operation_count(); ++index) {
    const TaskLife& life = run.tasks[task_of(index)];
    if (!life.on_worker()) continue;
    TaskId& earlier = latest_to_start[life.pool][run.operation(index).client];
    if (earlier != kNoTask) verdict.exercise(Invariant::fifo_order);
    if (earlier == kNoTask || run.tasks[earlier].started < life.started) {
      earlier = task_of(index);
      continue;
    }
    // Two workers may take tasks in order and start them out of it, but not across a quiet time.
    const bool one_worker =
        knows_its_workers(run.contract) && run.pools[life.pool].worker_limit == 1;
    if (one_worker || run.first_quiet_after(life.started) < run.tasks[earlier].started) {
      verdict.report({Invariant::fifo_order, Symptom::overtaken, earlier, index, life.started});
    }
  }
}

}  // namespace poolcheck::properties::judging
