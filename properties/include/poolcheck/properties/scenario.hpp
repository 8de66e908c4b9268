// What the clients of a pool do, and what goes wrong meanwhile. Plain data: it crosses processes.
//
// Client 0 is the main thread. It constructs the pool and walks the list of operations: it performs
// its own, and starts each other client's thread on passing that client's first operation. At the
// end it joins the clients, destroys the pools that are left and collects the futures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"

namespace poolcheck::properties {

inline constexpr std::size_t kMaxOperations = 1024;
inline constexpr std::size_t kMaxClients = 8;
inline constexpr std::size_t kMaxPools = 2;
inline constexpr std::size_t kMaxWorkers = 16;

using OperationIndex = std::uint16_t;
inline constexpr OperationIndex kNoOperation = 0xffff;

// Replay files name these, so a name never changes its meaning.
enum class Action : std::uint8_t {
  submit,
  submit_for,        // The argument is in milliseconds.
  submit_stoppable,  // With a stop token of its own.
  // The argument of these four is an earlier submit of the same client.
  request_stop,
  get,          // Of the future.
  await_start,  // These two wait for the task without calling the pool.
  await_end,
  wait_idle,
  wait_idle_for,  // The argument is in milliseconds.
  close,
  drain,
  cancel,
  shutdown,
  purge,
  pause,
  resume,
  resize,  // The argument is the number of workers.
  settle,  // Lets every other thread run until it blocks.
  // Only the main thread does the rest, and each begins by joining the other clients.
  join,
  rest,     // Waits for the pool to fall asleep, then looks at its counters and what it holds.
  destroy,  // Ahead of the scenario's end.
};

// What a task does, besides reading its input and writing its result.
enum class Body : std::uint8_t {
  plain,
  meets,  // Waits until every task with this body has started. So does the main thread.
  submits_child,
  waits_for_child,
  submits_across,   // Its child goes to the second pool.
  capture_submits,  // Its child comes from the destructor of its last copy.
  destroys_pool,
};

struct Operation {
  Action action = Action::submit;
  std::uint8_t client = 0;
  std::uint8_t pool = 0;  // The second pool is constructed just before its first use.
  // From here to `close_race`: for submits only.
  Body body = Body::plain;
  bool slow = false;  // The task first waits until no other thread can get any further.
  bool throws = false;
  bool copy_throws = false;  // The first copy made inside the submit throws.
  // If not 0: the next close in the list starts just before this synchronising operation of the
  // submit, counting from 1.
  std::uint8_t close_race = 0;
  std::uint16_t argument = 0;
  friend bool operator==(const Operation&, const Operation&) = default;
};

struct Scenario {
  VariantName variant{};
  std::uint16_t workers = 1;
  std::uint16_t second_pool_workers = 1;
  std::uint16_t extra_workers = 0;  // Setup::max_workers less Setup::workers.
  std::uint16_t capacity = 1;
  std::uint16_t keep_alive_ms = 1;
  faults::Plan faults;
  std::uint16_t operation_count = 0;
  std::array<Operation, kMaxOperations> slots{};  // Those past the count stay as constructed.

  std::span<const Operation> operations() const { return {slots.data(), operation_count}; }
  std::span<Operation> operations() { return {slots.data(), operation_count}; }
  OperationIndex add(const Operation& operation) {
    slots.at(operation_count) = operation;
    return operation_count++;
  }
  std::uint16_t workers_of(std::size_t pool) const {
    return pool == 0 ? workers : second_pool_workers;
  }
  friend bool operator==(const Scenario&, const Scenario&) = default;
};

// Operation n submits task 2n, whose child is task 2n + 1.
using TaskId = std::uint16_t;
inline constexpr TaskId kNoTask = 0xffff;
inline constexpr std::size_t kMaxTasks = 2 * kMaxOperations;
constexpr TaskId task_of(std::size_t operation) { return static_cast<TaskId>(2 * operation); }
constexpr TaskId child_of(TaskId task) { return task | 1U; }
constexpr bool is_child(TaskId task) { return (task & 1U) != 0; }
constexpr OperationIndex operation_of(TaskId task) { return task / 2; }
constexpr int value_of(TaskId task) { return 1000 + task; }

// The pool that a task is submitted to.
inline std::size_t pool_of(const Scenario& scenario, TaskId task) {
  const Operation& operation = scenario.slots[operation_of(task)];
  return is_child(task) && operation.body == Body::submits_across ? 1 : operation.pool;
}

constexpr bool is_submit(Action action) { return action <= Action::submit_stoppable; }
constexpr bool names_a_submit(Action action) {
  return action >= Action::request_stop && action <= Action::await_end;
}
constexpr bool is_wait(Action action) {
  return action == Action::wait_idle || action == Action::wait_idle_for;
}
constexpr bool is_timed(Action action) {
  return action == Action::submit_for || action == Action::wait_idle_for;
}
constexpr bool is_close(Action action) {
  return action >= Action::close && action <= Action::shutdown;
}
// A close that returns only once the pool has stopped.
constexpr bool is_stop(Action action) { return is_close(action) && action != Action::close; }
constexpr bool steers(Action action) { return action >= Action::pause && action <= Action::resize; }
constexpr bool joins_clients(Action action) { return action >= Action::join; }
constexpr bool has_child(Body body) {
  return body >= Body::submits_child && body <= Body::capture_submits;
}

}  // namespace poolcheck::properties
