// The state of the run in progress, shared by its clients and tasks.
//
// This code is not instrumented, so its atomics are invisible to the race detectors and are no
// scheduling points. It must stay clear of memcpy and the like, which ThreadSanitizer intercepts.
#pragma once

#include <pthread.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>

#include "driver/shared.hpp"
#include "order.hpp"
#include "poolcheck/properties/history.hpp"
#include "poolcheck/properties/pool_table.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/scheduler/control.hpp"

namespace poolcheck::properties::driver {

// How long a slow task lasts once nothing else can move, in virtual time.
inline constexpr std::chrono::milliseconds kSlowTime{kShortDeadlineMs + 1};
inline constexpr std::uint32_t kNotYet = 0xffffffff;

struct TaskState {
  Shared<std::int32_t> copies{0};
  Shared<std::int32_t> released{0};  // Pointers from Task::release() not yet consumed.
  Shared<std::uint32_t> runs{0};
  Shared<std::uint32_t> ended_at{kNotYet};  // An event's index.
  Shared<bool> will_run{false};             // Accepted, as far as its submitter can tell.
  Shared<bool> stop_requested{false};
  Shared<bool> has_arrived{false};  // At the meeting, or excused from it.
  Shared<bool> child_submitted{false};
  bool awaited = false;  // Raising a signal may cost a step, so only these tasks do it.
  scheduler::Signal started{};
  scheduler::Signal ended{};
  // Belongs to the submitting thread until that has been joined or the pool is gone.
  void* future = nullptr;
  std::atomic<bool> future_dropped{false};  // Or being read, which lets go of it too.
  const detail::SubmitTable* way = nullptr;
  void* stop_source = nullptr;
};

struct OperationState {
  Shared<bool> has_returned{false};
  Shared<bool> outlasted{false};  // A task waits for `returned`.
  scheduler::Signal returned{};
  scheduler::Signal closer_may_go{};
  std::uint32_t quiets_at_call = 0;
};

struct PoolState {
  Shared<void*> adapter{nullptr};  // Null before, after, and if the constructor threw.
  bool constructed = false;
  Shared<bool> closing{false};
  Shared<bool> destroying{false};
  Shared<bool> cancelling{false};
  Shared<bool> draining{false};  // Or shutting down.
  Shared<bool> ever_paused{false};
  Shared<std::uint32_t> quiets_at_close{0};
};

struct ClientState {
  pthread_t thread{};
  bool running = false;
  Shared<OperationIndex> current{kNoOperation};  // The call that it is inside.
};

// What is reset wholesale for each run.
struct Progress {
  std::array<PoolState, kMaxPools> pools;
  std::array<ClientState, kMaxClients> clients;
  Shared<std::uint32_t> quiets{0};
  Shared<std::uint32_t> tasks_running{0};
  Shared<std::uint32_t> faults_fired{0};
  Shared<std::uint32_t> absent_from_meeting{0};
  OperationIndex meeting_point = kNoOperation;
  scheduler::Signal met{};
  scheduler::Signal destroyed_by_task{};
  bool has_close_race = false;
};

struct Run : Progress {
  const detail::PoolTable* table = nullptr;
  const Scenario* scenario = nullptr;
  History* history = nullptr;
  bool controlled = false;
  // Tells this run's tasks from those that a shared worker still holds from an earlier one.
  std::atomic<std::uint16_t> generation{0};
  // One for each task: its submitter writes it, then the task, and whoever waited for it reads it.
  std::uint64_t* words = nullptr;
  std::array<OperationState, kMaxOperations> operations;
  std::array<TaskState, kMaxTasks> tasks;

  const Operation& operation(std::size_t index) const { return scenario->slots[index]; }
  TaskId task_count() const { return task_of(scenario->operation_count); }
};
inline constinit Run run;
inline bool threads_take_turns() { return run.controlled; }

struct ThreadRole {
  std::uint8_t client = kNoClient;
  std::uint8_t task_depth = 0;
  TaskId submitting = kNoTask;
  TaskId copy_to_fail = kNoTask;
};
[[gnu::tls_model("initial-exec")]] inline constinit thread_local ThreadRole role;

struct TaskError : std::exception {
  explicit TaskError(TaskId thrower) : task(thrower) {}
  const char* what() const noexcept override { return "poolcheck: this task throws on purpose"; }
  TaskId task;
};

// recording.cpp
struct Facts {
  Result result = Result::ok;
  std::int32_t value = 0;
  std::uint8_t detail = 0;
};
std::uint32_t record(EventKind kind, std::size_t subject = 0, Facts facts = {});  // Its index.
// Notes the caller's stack as the place where the task was dropped. It is no event, and no
// progress.
void record_drop(TaskId task);
// After a settle under control: no fault is holding a thread back, or has set one going.
bool is_still_quiet();
// Settles, and records that all was quiet if it was.
void settle_and_record(std::chrono::nanoseconds quiet);
// Settles until no task is running and no thread is stalled, or until that seems hopeless.
void let_tasks_finish();

// Runs a call on the pool and turns what it throws into a result.
template <class Call>
Result guarded(Call&& call) {
  try {
    return call() ? Result::ok : Result::refused;
  } catch (const TaskError& error) {
    record(EventKind::rethrown, error.task);
    return Result::task_error;
  } catch (...) {
    return Result::other_error;
  }
}

class Stopwatch {
 public:
  explicit Stopwatch(bool running);
  std::int32_t microseconds() const;  // 0 unless it is running.

 private:
  bool running_;
  std::chrono::steady_clock::time_point start_;
};

// submitting.cpp
void submit(TaskId task);
void read_future(TaskId task);  // Blocks until it is ready, then drops it.
void drop_future(TaskId task);
bool future_is_ready(TaskId task);

// tasks.cpp
detail::TaskHandle new_handle(TaskId task);  // Counts as one copy.
void arrive_at_meeting(TaskId task);

// lifetime.cpp
void construct_pool(std::size_t pool);
void destroy_pool(std::size_t pool);
void look_at_rest(OperationIndex index);
void conclude(std::size_t threads_before);

// clients.cpp
void run_main_client();

// registry.cpp
const detail::PoolTable& variant_table(std::size_t variant);

}  // namespace poolcheck::properties::driver
