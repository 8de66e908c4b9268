#include "scenarios/shape.hpp"

#include <algorithm>

#include "order.hpp"

namespace poolcheck::properties {
namespace {

bool is_worker_count(std::size_t count) { return count >= 1 && count <= kMaxWorkers; }

Objection bad_setup(const Scenario& scenario) {
  if (scenario.operation_count > kMaxOperations) return "it has more than 1024 operations";
  if (!is_worker_count(scenario.workers) || !is_worker_count(scenario.second_pool_workers) ||
      scenario.extra_workers > kMaxWorkers) {
    return "a pool must have from 1 to 16 workers";
  }
  if (scenario.capacity == 0) return "the capacity must be at least 1";
  if (scenario.variant.back() != '\0') return "the variant's name is too long";
  if ((scenario.faults.stalled_worker == 0) != (scenario.faults.stall_before == 0)) {
    return "a stall needs both a worker and an operation";
  }
  return std::nullopt;
}

Objection bad_fields(const Scenario& scenario, std::size_t index) {
  const Operation& operation = scenario.slots[index];
  if (operation.client >= kMaxClients) return "it has more than 8 clients";
  if (operation.pool >= kMaxPools) return "it has more than 2 pools";
  if (joins_clients(operation.action) && operation.client != 0) {
    return "only the main thread may join, rest or destroy";
  }
  const bool describes_task = operation.body != Body::plain || operation.slow || operation.throws ||
                              operation.copy_throws || operation.close_race != 0;
  if (describes_task && !is_submit(operation.action)) return "only a submit has a task";
  if (operation.body == Body::submits_across && operation.pool != 0) {
    return "only a task of the first pool may submit to the second";
  }
  if (operation.action == Action::resize && !is_worker_count(operation.argument)) {
    return "a pool must have from 1 to 16 workers";
  }
  if (!names_a_submit(operation.action)) return std::nullopt;
  if (operation.argument >= index) return "an operation names a submit that does not precede it";
  const Operation& named = scenario.slots[operation.argument];
  if (!is_submit(named.action) || named.client != operation.client ||
      named.pool != operation.pool) {
    return "an operation must name a submit of its own client and pool";
  }
  if (operation.action == Action::request_stop && named.action != Action::submit_stoppable) {
    return "a stop is requested of a task that has no token";
  }
  return std::nullopt;
}

Objection bad_order(const Scenario& scenario) {
  const Order order(scenario);
  std::size_t second_pool_from = kNoOperation;
  std::array<bool, kMaxPools> destroyed{};
  for (std::size_t index = 0; index < scenario.operation_count; ++index) {
    const Operation& operation = scenario.slots[index];
    if (order.joined_at(operation.client) < index) return "a client acts after it was joined";
    if (uses_second_pool(operation)) {
      second_pool_from = std::min(second_pool_from, index);
      if (operation.client != 0 && order.first_of(operation.client) < second_pool_from) {
        return "a client could use the second pool before it is constructed";
      }
    }
    if (destroyed[operation.pool]) return "a pool is used after its destruction";
    if (operation.action == Action::destroy) destroyed[operation.pool] = true;
    if (operation.close_race == 0) continue;
    const OperationIndex close = racing_close(scenario, index);
    if (close == kNoOperation || !order.concurrent(index, close) ||
        scenario.slots[close].pool != operation.pool) {
      return "a close race needs a later close of the same pool by another client";
    }
  }
  return std::nullopt;
}

}  // namespace

Objection malformation(const Scenario& scenario) {
  if (const Objection objection = bad_setup(scenario)) return objection;
  for (std::size_t index = 0; index < scenario.operation_count; ++index) {
    if (const Objection objection = bad_fields(scenario, index)) return objection;
  }
  return bad_order(scenario);
}

}  // namespace poolcheck::properties
