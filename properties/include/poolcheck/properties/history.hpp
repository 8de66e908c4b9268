// What happened in one run of a scenario, in order. Plain data: it crosses processes, and it makes
// sense wherever the run was cut short. Zeroed memory is an empty history.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::properties {

enum class EventKind : std::uint8_t {
  none,  // Claimed, and not yet written.
  // The subject is a pool.
  construct_called,
  construct_returned,
  destroy_called,
  destroy_returned,
  threads_left,  // No pool is left, and `value` of their threads are.
  // The subject is an operation other than a submit. A timed call's value is its microseconds.
  called,
  returned,
  // The subject is a task.
  submit_called,
  submit_returned,  // The value is as for `returned`.
  task_started,
  task_ended,
  future_read,     // The value is the future's.
  rethrown,        // A call on the pool threw this task's exception.
  awaits_meeting,  // Until the task ends.
  awaits_stop,     // A stop was requested, and the task polls its token.
  stop_seen,
  stop_missed,
  outlasts_call,      // The task will not end until the operation in `value` returns.
  copies_held,        // `value` copies exist that should not.
  destroyed_twice,    // More copies were destroyed than made.
  copy_threw,         // Injected.
  empty_task_called,  // One that had been moved from. No subject.
  // The subject is a `rest` operation.
  at_rest,
  counter,  // `result` is unused and `detail` is a Counter.
  // No subject.
  quiet,        // No other thread could get any further. Recorded only under control.
  stall_began,  // `detail` is the faults::Kind: stall or close_race.
  stall_ended,
  thread_refused,
  allocation_refused,
  finished,
};

enum class Result : std::uint8_t {
  ok,
  refused,      // Also a timed wait that gave up, and a future that is_refusal() recognises.
  resolved,     // submit_returned: the pool was closing, and the future was ready at once.
  task_error,   // A task's own exception; for a future, `value` is that task's.
  other_error,  // In a future, a cancellation.
  pending,      // A future that is not ready.
};

// The members of Stats, and last the accepted tasks that have not started and still exist.
enum class Counter : std::uint8_t {
  submitted,
  completed,
  failed,
  cancelled,
  refused,
  dropped,
  queued,
  active,
  waiting,
};

inline constexpr std::uint8_t kNoClient = 0xff;

struct Event {
  EventKind kind;
  Result result;
  std::uint8_t client;  // kNoClient on a thread of the pool.
  std::uint8_t detail;
  std::uint16_t subject;
  scheduler::ThreadId thread;
  std::uint32_t step;  // scheduler::current_step(): the event follows that step.
  std::int32_t value;
};

// Where the pool destroyed a task that had not run, or one that it had destroyed already.
struct Drop {
  std::uint64_t signature;
  scheduler::Stack stack;
};

struct TaskDrop {
  std::uint8_t number;  // In History::drops, counting from 1. 0: none.
  bool is_pools_doing;  // Otherwise the harness let go of a future, which may have held the task.
  scheduler::ThreadId thread;
  std::uint32_t events_before;
};

struct History {
  static constexpr std::uint32_t kCapacity = 16 * kMaxOperations;

  bool controlled;        // Run under the scheduler, where settle() is exact.
  std::uint32_t claimed;  // Events past the capacity are lost.
  std::array<Event, kCapacity> slots;

  // Set by whoever starts the run. It slows pools that drop tasks, and changes no schedule.
  bool locates_drops;
  std::uint8_t drop_count;
  std::array<Drop, 128> drops;  // Each place once.
  std::array<TaskDrop, kMaxTasks> task_drops;

  const Drop* drop_of(TaskId task) const {
    const std::size_t number = task < kMaxTasks ? task_drops[task].number : 0;
    return number == 0 || number > drops.size() ? nullptr : &drops[number - 1];
  }
  std::span<const Event> events() const { return {slots.data(), std::min(claimed, kCapacity)}; }
};

}  // namespace poolcheck::properties
