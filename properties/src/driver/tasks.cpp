// What a Task does when the pool runs, copies or destroys it.
#include <algorithm>
#include <optional>

#include "driver/run.hpp"
#include "poolcheck/faults/injector.hpp"
#include "poolcheck/task.hpp"

namespace poolcheck::properties::driver {
namespace {

struct CopyError : std::exception {
  const char* what() const noexcept override {
    return "poolcheck: copying this task throws on purpose";
  }
};

// Nothing for a task that was moved from, that is left from an earlier run, or that is garbage.
std::optional<TaskId> task_named(detail::TaskHandle handle) {
  const auto task = static_cast<TaskId>((handle & 0xffffU) - 1);
  if (handle >> 16U != run.generation || task >= run.task_count()) return std::nullopt;
  return task;
}

std::optional<TaskId> task_released_as(const void* released) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(released) -
                                reinterpret_cast<std::uintptr_t>(run.tasks.data());
  if (offset % sizeof(TaskState) != 0 || offset / sizeof(TaskState) >= run.task_count()) {
    return std::nullopt;
  }
  return static_cast<TaskId>(offset / sizeof(TaskState));
}

void check_stop_token(TaskId task, const detail::StopView& stop) {
  const PoolState& pool = run.pools[pool_of(*run.scenario, task)];
  // A cancel may have to wait its turn behind a drain, which waits for this task.
  const auto is_owed = [&] {
    return run.tasks[task].stop_requested || (stop.possible && pool.cancelling && !pool.draining);
  };
  if (!is_owed()) return;
  record(EventKind::awaits_stop, task);
  // On real time no pause is long enough to conclude anything, so the watchdog decides.
  for (int round = 0; !run.controlled || round < 4; ++round) {
    if (stop.requested(stop.token) || !is_owed()) {
      record(EventKind::stop_seen, task);
      return;
    }
    scheduler::settle(2 * faults::kStallTime);
  }
  record(EventKind::stop_missed, task);
}

// A pause or a resize may wait for running tasks while it keeps other calls out.
bool pool_is_being_steered() {
  return std::any_of(run.clients.begin(), run.clients.end(), [](const ClientState& client) {
    const OperationIndex index = client.current;
    return index != kNoOperation && steers(run.operation(index).action);
  });
}

// Whether a correct pool returns from this call while its tasks are still running.
bool returns_without_tasks(OperationIndex index) {
  const Operation& call = run.operation(index);
  if (is_timed(call.action) && call.argument <= kShortDeadlineMs) return !pool_is_being_steered();
  const Contract& contract = run.table->contract;
  const PoolState& pool = run.pools[call.pool];
  // Having been inside the submit when all was quiet, it was blocked before the close began.
  return is_submit(call.action) && contract.when_full == WhenFull::blocks &&
         contract.after_close <= AfterClose::ignores &&
         run.operations[index].quiets_at_call < pool.quiets_at_close;
}

// A slow task ends by itself, so it cannot deadlock a pool. But first it insists on whatever the
// pool owes without waiting for tasks; if that never comes, the judge knows what the hang means.
void linger(TaskId task, const detail::StopView* stop) {
  settle_and_record(kSlowTime);
  if (role.client != kNoClient) return;
  if (stop != nullptr) check_stop_token(task, *stop);
  for (const ClientState& client : run.clients) {
    const OperationIndex index = client.current;
    if (index == kNoOperation || !returns_without_tasks(index)) continue;
    OperationState& call = run.operations[index];
    call.outlasted = true;
    if (call.has_returned) continue;
    record(EventKind::outlasts_call, task, {.value = index});
    scheduler::await(call.returned);
  }
}

void meet(TaskId task) {
  arrive_at_meeting(task);
  if (role.client != kNoClient) return;  // Its submitter has the others still to submit.
  record(EventKind::awaits_meeting, task);
  scheduler::await(run.met);
}

void destroy_own_pool(TaskId task) {
  if (role.client != kNoClient) return;  // Still inside the submit; the main thread will do it.
  scheduler::await(run.operations[operation_of(task)].returned);
  scheduler::acquire(&run.words[child_of(task)]);
  destroy_pool(0);
  scheduler::release(&run.words[child_of(task)]);
  scheduler::raise(run.destroyed_by_task);
}

void perform_body(TaskId task, const Operation& operation) {
  const TaskId child = child_of(task);
  switch (operation.body) {
    case Body::meets: meet(task); break;
    case Body::submits_child:
    case Body::submits_across: submit(child); break;
    case Body::waits_for_child:
      submit(child);
      if (run.tasks[child].future != nullptr) read_future(child);
      break;
    case Body::destroys_pool: destroy_own_pool(task); break;
    case Body::plain:
    case Body::capture_submits: break;
  }
}

// Returns whether the task is to throw.
[[gnu::noinline]] bool run_body(TaskId task, const detail::StopView* stop) {
  TaskState& state = run.tasks[task];
  const bool is_first_run = ++state.runs == 1;
  record(EventKind::task_started, task, {.detail = role.task_depth});
  if (!is_first_run) return false;

  const Operation plain;
  const Operation& operation = is_child(task) ? plain : run.operation(operation_of(task));
  const faults::AllocationWindow window(false);
  ++run.tasks_running;
  ++role.task_depth;
  if (state.awaited) scheduler::raise(state.started);
  if (operation.slow) {
    linger(task, stop);
  } else {
    scheduler::step();  // So that other threads can see the task half done.
  }
  perform_body(task, operation);
  scheduler::note_write(&run.words[task]);
  // Acquired only when the run is over, to keep its accesses apart from the next run's.
  if (!run.controlled) scheduler::release(&run.words);
  --role.task_depth;
  state.ended_at = record(EventKind::task_ended, task, {.detail = role.task_depth});
  --run.tasks_running;
  if (state.awaited) scheduler::raise(state.ended);
  return operation.throws;
}

// Throws from a small frame with nothing to clean up, which the unwinder passes quickly.
int execute(std::optional<TaskId> task, const detail::StopView* stop) {
  if (!task) {
    record(EventKind::empty_task_called);
    return 0;
  }
  if (run_body(*task, stop)) throw TaskError(*task);
  return value_of(*task);
}

// So that a task that is wrongly dropped is reported as lost, and not as a hang of whoever waits.
void give_up_on_if_dropped(TaskId task) {
  TaskState& state = run.tasks[task];
  if (state.runs != 0 || state.released != 0 || is_child(task)) return;
  if (run.operation(operation_of(task)).body == Body::meets) arrive_at_meeting(task);
  if (!state.awaited) return;
  scheduler::raise(state.started);
  scheduler::raise(state.ended);
}

void submit_from_capture(TaskId task) {
  const Operation& operation = run.operation(operation_of(task));
  if (is_child(task) || operation.body != Body::capture_submits) return;
  // A destructor may free its queue last of all, when there is no pool left to call.
  if (run.pools[operation.pool].destroying) return;
  if (!run.tasks[task].child_submitted.exchange(true)) submit(child_of(task));
}

}  // namespace

detail::TaskHandle new_handle(TaskId task) {
  ++run.tasks[task].copies;
  return detail::TaskHandle{run.generation} << 16U | (task + 1U);
}

void arrive_at_meeting(TaskId task) {
  if (run.tasks[task].has_arrived.exchange(true)) return;
  if (--run.absent_from_meeting == 0) scheduler::raise(run.met);
}

}  // namespace poolcheck::properties::driver

namespace poolcheck::detail {

using namespace properties;
using namespace properties::driver;

int run_task(TaskHandle handle, const StopView* stop) { return execute(task_named(handle), stop); }

void copy_task(TaskHandle handle) {
  const std::optional<TaskId> task = task_named(handle);
  if (!task) return;
  if (role.copy_to_fail == *task) {
    role.copy_to_fail = kNoTask;
    ++run.faults_fired;
    record(EventKind::copy_threw, *task);
    throw CopyError();
  }
  ++run.tasks[*task].copies;
}

void destroy_task(TaskHandle handle) noexcept {
  const std::optional<TaskId> task = task_named(handle);
  if (!task) return;
  const std::int32_t left = --run.tasks[*task].copies;
  if (left < 0 || (left == 0 && run.tasks[*task].runs == 0)) record_drop(*task);
  if (left < 0) record(EventKind::destroyed_twice, *task);
  if (left != 0) return;
  give_up_on_if_dropped(*task);
  submit_from_capture(*task);
}

void* release_task(TaskHandle handle) noexcept {
  const std::optional<TaskId> task = task_named(handle);
  if (!task) return nullptr;
  --run.tasks[*task].copies;
  ++run.tasks[*task].released;
  return &run.tasks[*task];
}

void run_released_task(void* released) {
  const std::optional<TaskId> task = task_released_as(released);
  // A second run is reported as that, and not also as a second use of the pointer.
  if (task && run.tasks[*task].runs == 0) discard_released_task(released);
  execute(task, nullptr);
}

void discard_released_task(void* released) noexcept {
  const std::optional<TaskId> task = task_released_as(released);
  if (task && --run.tasks[*task].released < 0) record(EventKind::destroyed_twice, *task);
}

}  // namespace poolcheck::detail
