// Which operations of a scenario are ordered whatever the schedule.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>

#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// Program order, thread starts and joins. A pool may rely on nothing else: under weak memory, a
// call need not see another thread's call that merely came earlier in time.
class Order {
 public:
  // Every client must be below kMaxClients.
  explicit Order(const Scenario& scenario) : operations_(scenario.operations()) {
    first_.fill(kNoOperation);
    joined_at_.fill(kNoOperation);
    for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
      const Operation& operation = operations_[index];
      if (first_[operation.client] == kNoOperation) first_[operation.client] = index;
      if (!joins_clients(operation.action)) continue;
      for (std::size_t client = 1; client < kMaxClients; ++client) {
        if (first_[client] < index && joined_at_[client] == kNoOperation) {
          joined_at_[client] = index;
        }
      }
    }
  }

  // `a` has returned before `b` is called.
  bool precedes(std::size_t a, std::size_t b) const {
    if (a >= b) return false;
    const std::size_t from = operations_[a].client;
    const std::size_t to = operations_[b].client;
    if (from == to) return true;
    return (from == 0 ? a : joined_at_[from]) <= (to == 0 ? b : first_[to]);
  }

  bool concurrent(std::size_t a, std::size_t b) const {
    return a != b && !precedes(a, b) && !precedes(b, a);
  }

  OperationIndex first_of(std::size_t client) const { return first_[client]; }
  // kNoOperation if only the scenario's end joins it.
  OperationIndex joined_at(std::size_t client) const { return joined_at_[client]; }

 private:
  std::span<const Operation> operations_;
  std::array<OperationIndex, kMaxClients> first_;
  std::array<OperationIndex, kMaxClients> joined_at_;
};

constexpr bool drops_when_full(const Contract& contract) {
  return contract.when_full == WhenFull::drops_newest ||
         contract.when_full == WhenFull::drops_oldest;
}

constexpr bool uses_second_pool(const Operation& operation) {
  return operation.pool == 1 || operation.body == Body::submits_across;
}

// The close that a submit's close race lets in, or kNoOperation.
inline OperationIndex racing_close(const Scenario& scenario, std::size_t submit) {
  for (std::size_t index = submit + 1; index < scenario.operation_count; ++index) {
    if (is_close(scenario.slots[index].action)) return static_cast<OperationIndex>(index);
  }
  return kNoOperation;
}

// Where the main thread waits for the tasks that meet: after submitting the last of them or, if it
// has paused their pool, after resuming it. kNoOperation if there is no such place.
inline OperationIndex meeting_point(const Scenario& scenario) {
  OperationIndex point = kNoOperation;
  std::array<bool, kMaxPools> paused{};
  std::array<bool, kMaxPools> postponed{};
  for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
    const Operation& operation = scenario.slots[index];
    if (operation.client != 0) continue;
    if (operation.action == Action::pause) paused[operation.pool] = true;
    if (operation.action == Action::resume) {
      paused[operation.pool] = false;
      if (std::exchange(postponed[operation.pool], false)) point = index;
    }
    if (operation.body == Body::meets) {
      postponed[operation.pool] = paused[operation.pool];
      point = paused[operation.pool] ? kNoOperation : index;
    }
  }
  return point;
}

// A short deadline passes while a slow task runs; a long one outlasts every task of a scenario.
inline constexpr std::uint16_t kShortDeadlineMs = 2;
inline constexpr std::uint16_t kLongDeadlineMs = 500;

}  // namespace poolcheck::properties
