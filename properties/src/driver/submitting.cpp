// Submits tasks and reads their futures, for clients and for tasks with children.
#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <utility>

#include "driver/run.hpp"
#include "poolcheck/faults/injector.hpp"

namespace poolcheck::properties::driver {
namespace {

const detail::SubmitTable& way_to_submit(Action action) {
  if (action == Action::submit_for) return run.table->submit_for;
  return action == Action::submit_stoppable ? run.table->submit_stoppable : run.table->submit;
}

void* allocate_future(const detail::SubmitTable& way) {
  if (way.future_size == 0) return nullptr;
  return way.future_alignment <= alignof(std::max_align_t)
             ? std::malloc(way.future_size)
             : std::aligned_alloc(way.future_alignment, way.future_size);
}

Result call_submit(TaskId task, void* adapter, const detail::SubmitTable::Arguments& arguments) {
  const Operation& operation = run.operation(operation_of(task));
  const auto call = [&] {
    const faults::AllocationWindow window(true);
    const TaskId outer = std::exchange(role.submitting, task);
    const Result result = guarded([&] { return run.tasks[task].way->submit(adapter, arguments); });
    role.submitting = outer;
    return result == Result::other_error ? Result::refused : result;
  };
  if (is_child(task)) {
    // A capture's destructor is no task, but what the pool runs inside its submit is nested too.
    ++role.task_depth;
    const Result result = call();
    --role.task_depth;
    return result;
  }

  role.copy_to_fail = operation.copy_throws ? task : kNoTask;
  if (operation.close_race == 0) return call();
  const faults::CloseRace race(operation.close_race,
                               run.operations[operation_of(task)].closer_may_go);
  return call();
}

}  // namespace

void submit(TaskId task) {
  const Operation& operation = run.operation(operation_of(task));
  const Action action = is_child(task) ? Action::submit : operation.action;
  PoolState& pool = run.pools[pool_of(*run.scenario, task)];
  void* const adapter = pool.adapter;
  if (adapter == nullptr) return;

  TaskState& state = run.tasks[task];
  state.way = &way_to_submit(action);
  if (action == Action::submit_stoppable) state.stop_source = run.table->new_stop_source();
  void* const future = allocate_future(*state.way);
  const std::uint32_t faults_before = run.faults_fired;

  scheduler::note_write(&run.words[task]);
  record(EventKind::submit_called, task);
  const Stopwatch stopwatch(action == Action::submit_for);
  Result result = call_submit(
      task, adapter,
      {new_handle(task), future, std::chrono::milliseconds(operation.argument), state.stop_source});
  const std::int32_t microseconds = stopwatch.microseconds();
  if (!is_child(task)) role.copy_to_fail = kNoTask;

  if (result == Result::ok && future != nullptr) {
    state.future = future;
    // A future that is ready though its task has not run is a refusal by another name. Asking
    // costs a step and may order memory, so ask only where there is a reason to refuse.
    const bool may_refuse =
        pool.closing || run.table->is_refusal != nullptr || run.faults_fired != faults_before;
    if (may_refuse && future_is_ready(task) && state.runs == 0) result = Result::resolved;
  } else {
    std::free(future);
  }
  state.will_run = result == Result::ok;
  record(EventKind::submit_returned, task, {result, microseconds});
  // The main thread collects a child's future once the pool is gone.
  if (is_child(task) && state.future != nullptr) scheduler::release(&run.words[task]);
}

bool future_is_ready(TaskId task) { return run.tasks[task].way->is_ready(run.tasks[task].future); }

void read_future(TaskId task) {
  TaskState& state = run.tasks[task];
  Facts facts;
  state.future_dropped.store(true, std::memory_order_relaxed);
  try {
    facts.value = state.way->get(state.future);
  } catch (const TaskError& error) {
    facts = {Result::task_error, error.task};
  } catch (...) {
    const bool refusal =
        run.table->is_refusal != nullptr && run.table->is_refusal(std::current_exception());
    facts.result = refusal ? Result::refused : Result::other_error;
  }
  record(EventKind::future_read, task, facts);
  if (facts.result == Result::ok && state.ended_at != kNotYet) {
    scheduler::note_read(&run.words[task]);
  }
  drop_future(task);
}

void drop_future(TaskId task) {
  TaskState& state = run.tasks[task];
  void* const future = std::exchange(state.future, nullptr);
  if (future == nullptr) return;
  state.future_dropped.store(true, std::memory_order_relaxed);
  state.way->destroy(future);
  std::free(future);
}

}  // namespace poolcheck::properties::driver
