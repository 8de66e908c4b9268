// A history indexed by task, operation and pool. Times are indices of events.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "order.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/history.hpp"
#include "poolcheck/properties/violation.hpp"

namespace poolcheck::properties::judging {

using Time = std::uint32_t;
inline constexpr Time kNever = kNoEvent;  // Later than every event.

// These two have no initialisers, so that only the part in use is ever touched.
struct Call {
  Time called, returned;
  Result result;
  std::int32_t microseconds;
};

struct TaskLife {
  Call submit;
  Time started, ended, read;
  std::int32_t future_value;
  Result future;
  std::uint8_t pool;
  std::uint8_t rethrows;
  bool on_client;  // Run by a client's thread.
  bool nested;     // Run inside another task.
  bool stop_requested;
  bool copy_threw;

  bool was_submitted() const { return submit.called != kNever; }
  bool has_started() const { return started != kNever; }
  bool refused() const {
    return (submit.returned != kNever && submit.result == Result::refused) ||
           (read != kNever && future == Result::refused);
  }
  // A submit that rethrew some task's exception is neither accepted nor refused.
  bool accepted() const {
    return submit.returned != kNever && submit.result == Result::ok && !refused();
  }
  bool ran_inside_submit() const { return (on_client || nested) && ended < submit.returned; }
  bool on_worker() const { return has_started() && !on_client && !nested; }
};

struct PoolLife {
  Call construct{kNever, kNever, Result::ok, 0};
  Call destroy{kNever, kNever, Result::ok, 0};
  Time closing = kNever;  // The first close or the destructor was called.
  Time first_throw = kNever;
  std::uint32_t worker_limit = 0;
  bool destroyed_by_task = false;
  bool has_children = false;
};

class Timeline {
 public:
  Timeline(const PoolDescription& description, const Scenario& planned, const History& recorded);

  const Operation& operation(std::size_t index) const { return scenario.slots[index]; }
  OperationIndex operation_count() const { return scenario.operation_count; }
  TaskId task_count() const { return task_of(scenario.operation_count); }
  bool throws(TaskId task) const { return !is_child(task) && operation(operation_of(task)).throws; }

  // kNever if there is none.
  Time first_quiet_after(Time time) const;
  // 0 if there is none.
  Time last_quiet_before(Time time) const;
  // Whether the pool may have been paused at some time from `from` to `to`.
  bool paused_during(std::size_t pool_index, Time from, Time to) const;
  // Whether an injected failure gave this submit a reason to fail.
  bool submit_was_sabotaged(const TaskLife& task) const;

  const PoolDescription& pool;
  const Contract& contract;
  const Scenario& scenario;
  const Order order;
  const History& history;
  const std::span<const Event> events;
  std::array<PoolLife, kMaxPools> pools;
  Time thread_refused = kNever;
  Time allocation_refused = kNever;
  bool finished = false;
  faults::KindSet fired;
  faults::EnumSet<Action> actions;  // Those that were called.
  std::array<Call, kMaxOperations> calls;
  std::array<TaskLife, kMaxTasks> tasks;

 private:
  void note(const Event& event, Time now);
  void note_task(const Event& event, Time now);
  void note_call(const Event& event, Time now);
};

}  // namespace poolcheck::properties::judging
