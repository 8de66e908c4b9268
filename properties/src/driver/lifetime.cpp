// Begins and ends a run and its pools, and looks at what they hold when nothing is going on.
#include <algorithm>
#include <cstdlib>
#include <limits>
#include <memory>

#include "driver/run.hpp"
#include "poolcheck/faults/injector.hpp"
#include "poolcheck/properties/driver.hpp"

namespace poolcheck::properties::driver {
namespace {

void record_fault(faults::Kind kind) {
  if (kind == faults::Kind::stall || kind == faults::Kind::close_race) {
    record(EventKind::stall_began, 0, {.detail = static_cast<std::uint8_t>(kind)});
    return;
  }
  ++run.faults_fired;
  record(kind == faults::Kind::alloc ? EventKind::allocation_refused : EventKind::thread_refused);
}

void reset_history(History& history, bool controlled) {
  if (!controlled) {
    for (std::size_t index = 0; index < history.events().size(); ++index) {
      history.slots[index].kind = EventKind::none;
    }
  }
  history.claimed = 0;
  history.drop_count = 0;
  history.controlled = controlled;
}

void reset_run(std::size_t variant, const Scenario& scenario, bool controlled, History& history) {
  // Under control the heap has been rewound, and the last run's words with it.
  if (!controlled) std::free(run.words);
  run.generation.store(controlled ? 0 : run.generation + 1, std::memory_order_relaxed);
  run.table = &variant_table(variant);
  run.scenario = &scenario;
  run.history = &history;
  run.controlled = controlled;
  run.words = static_cast<std::uint64_t*>(std::malloc((run.task_count() + 1U) * sizeof *run.words));
  role = {.client = 0};

  std::construct_at(static_cast<Progress*>(&run));
  for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
    std::construct_at(&run.operations[index]);
    std::construct_at(&run.tasks[task_of(index)]);
    std::construct_at(&run.tasks[child_of(task_of(index))]);
    history.task_drops[task_of(index)] = history.task_drops[child_of(task_of(index))] = {};
    const Operation& operation = scenario.slots[index];
    if (names_a_submit(operation.action)) run.tasks[task_of(operation.argument)].awaited = true;
    if (operation.close_race != 0) run.has_close_race = true;
    if (operation.body == Body::meets) ++run.absent_from_meeting;
  }
  if (run.absent_from_meeting != 0) run.meeting_point = meeting_point(scenario);
}

void record_counters(OperationIndex index, void* adapter) {
  const std::size_t pool = run.operation(index).pool;
  long long waiting = 0;
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskState& state = run.tasks[task];
    const bool exists = state.copies > 0 || state.released > 0;
    if (state.will_run && state.runs == 0 && exists && pool_of(*run.scenario, task) == pool) {
      ++waiting;
    }
  }
  Stats stats;
  if (guarded([&] { return stats = run.table->stats(adapter), true; }) != Result::ok) return;
  std::uint8_t counter = 0;
  for (const long long value :
       {stats.submitted, stats.completed, stats.failed, stats.cancelled, stats.refused,
        stats.dropped, stats.queued, stats.active, waiting}) {
    using Limits = std::numeric_limits<std::int32_t>;
    const auto clamped = std::clamp<long long>(value, Limits::min(), Limits::max());
    record(EventKind::counter, index,
           {.value = static_cast<std::int32_t>(clamped), .detail = counter++});
  }
}

// Returns how many of the pools' threads are left, or 0 if it cannot tell.
std::size_t await_threads(std::size_t threads_before) {
  const auto left = [&] {
    return std::max(scheduler::live_threads(), threads_before) - threads_before;
  };
  if (run.controlled) {
    using namespace std::chrono_literals;
    for (const std::chrono::milliseconds patience : {20ms, 1000ms, 120'000ms}) {
      if (left() != 0) scheduler::settle(patience);
    }
    return left();
  }
  for (int round = 0; round < 1000 && left() != 0; ++round) scheduler::settle(kSlowTime);
  return 0;
}

// Returns whether the pools' threads have done all that they ever will.
bool see_threads_off(std::size_t threads_before) {
  const Threads threads = run.table->contract.threads;
  const bool may_linger = threads != Threads::joined || run.destroyed_by_task.raised != 0;
  const std::size_t live = scheduler::live_threads();
  if (!may_linger || live <= threads_before) {
    const auto left = static_cast<std::int32_t>(live - std::min(live, threads_before));
    if (threads != Threads::shared) record(EventKind::threads_left, 0, {.value = left});
    if (left != 0) let_tasks_finish();
    return left == 0 && (run.controlled || threads != Threads::shared);
  }
  let_tasks_finish();
  if (threads != Threads::shared) {
    const auto left = static_cast<std::int32_t>(await_threads(threads_before));
    record(EventKind::threads_left, 0, {.value = left});
  }
  return run.controlled;
}

void collect_future(TaskId task, bool is_final) {
  if (run.tasks[task].future == nullptr) return;
  if (is_child(task)) scheduler::acquire(&run.words[task]);
  if (future_is_ready(task)) {
    read_future(task);
    return;
  }
  if (is_final) record(EventKind::future_read, task, {Result::pending});
  drop_future(task);
}

}  // namespace

void construct_pool(std::size_t pool) {
  PoolState& state = run.pools[pool];
  if (state.constructed) return;
  state.constructed = true;
  const Scenario& scenario = *run.scenario;
  const std::size_t workers = scenario.workers_of(pool);
  const Setup setup{workers, scenario.capacity, workers + scenario.extra_workers,
                    std::chrono::milliseconds(scenario.keep_alive_ms)};
  record(EventKind::construct_called, pool);
  const faults::AllocationWindow window(true);
  const Result result = guarded([&] { return state.adapter = run.table->construct(setup), true; });
  record(EventKind::construct_returned, pool, {result});
  if (result == Result::ok) return;
  // The submits will be skipped, so no close must wait for one.
  for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
    if (run.operation(index).pool == pool) run.operations[index].closer_may_go.raised = 1;
  }
}

void destroy_pool(std::size_t pool) {
  PoolState& state = run.pools[pool];
  void* const adapter = state.adapter;
  if (adapter == nullptr) return;
  state.destroying = true;
  state.closing = true;
  record(EventKind::destroy_called, pool);
  const Result result = guarded([&] { return run.table->destroy(adapter), true; });
  state.adapter = nullptr;
  record(EventKind::destroy_returned, pool, {result});
}

void look_at_rest(OperationIndex index) {
  void* const adapter = run.pools[run.operation(index).pool].adapter;
  if (adapter == nullptr) return;
  let_tasks_finish();
  // A future may keep its task alive.
  for (TaskId task = 0; task < task_of(index); task += 2) {
    if (run.tasks[task].future != nullptr && future_is_ready(task)) read_future(task);
  }
  if (!run.controlled) return;

  record(EventKind::called, index);
  scheduler::rest();
  record(EventKind::returned, index);
  if (!is_still_quiet() || run.tasks_running != 0) return;
  record(EventKind::at_rest, index);
  for (TaskId task = 0; task < task_of(index); ++task) {
    const TaskState& state = run.tasks[task];
    if (state.ended_at != kNotYet && state.future == nullptr && state.copies > 0) {
      record(EventKind::copies_held, task, {.value = state.copies});
    }
  }
  if (run.table->stats != nullptr) record_counters(index, adapter);
}

void conclude(std::size_t threads_before) {
  const bool is_final = see_threads_off(threads_before);
  if (!run.controlled) scheduler::acquire(&run.words);
  for (TaskId task = 0; task < run.task_count(); ++task) collect_future(task, is_final);
  for (TaskId task = 0; task < run.task_count(); ++task) {
    const TaskState& state = run.tasks[task];
    if (state.stop_source != nullptr) run.table->delete_stop_source(state.stop_source);
    if (is_final && state.copies > 0) {
      record(EventKind::copies_held, task, {.value = state.copies, .detail = 1});
    }
  }
  record(EventKind::finished);
}

}  // namespace poolcheck::properties::driver

namespace poolcheck::properties {

void drive(std::size_t variant, const Scenario& scenario, Timing timing, History& history) {
  const bool controlled = timing == Timing::controlled;
  driver::reset_history(history, controlled);
  driver::reset_run(variant, scenario, controlled, history);
  faults::inject(scenario.faults,
                 {driver::record_fault, [] { driver::record(EventKind::stall_ended); }});
  const std::size_t threads_before = scheduler::live_threads();
  driver::run_main_client();
  driver::conclude(threads_before);
}

}  // namespace poolcheck::properties
