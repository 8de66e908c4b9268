#include "scenarios/draft.hpp"

#include <algorithm>

#include "poolcheck/properties/generate.hpp"
#include "poolcheck/properties/legality.hpp"

namespace poolcheck::properties {

Draft::Draft(const PoolDescription& pool, faults::KindSet allowed)
    : pool_(pool), allowed_(allowed) {
  scenario_.variant = pool.variant;
  scenario_.capacity = kRoomyCapacity;
}

void Draft::set_size(std::uint16_t workers, std::uint16_t capacity) {
  scenario_.workers = workers;
  if (pool_.contract.when_full != WhenFull::unbounded) scenario_.capacity = capacity;
}

bool Draft::set_faults(const faults::Plan& plan) {
  scenario_.faults = plan;
  if (is_acceptable()) return true;
  scenario_.faults = {};
  return false;
}

bool Draft::add_all(std::initializer_list<Operation> operations) {
  const OperationIndex count = scenario_.operation_count;
  for (const Operation& operation : operations) scenario_.add(operation);
  if (is_acceptable()) return true;
  while (scenario_.operation_count > count) scenario_.slots[--scenario_.operation_count] = {};
  return false;
}

bool Draft::add(const Operation& operation) {
  if (add_all({operation})) return true;
  if (!operation.throws && !has_child(operation.body)) return false;
  const Operation await{.action = Action::await_end,
                        .client = operation.client,
                        .pool = operation.pool,
                        .argument = next_index()};
  return add_all({operation, await}) ||
         add_all({operation, {Action::wait_idle, operation.client, operation.pool}});
}

bool Draft::add_any(std::initializer_list<Action> actions, Operation operation) {
  return std::any_of(actions.begin(), actions.end(), [&](Action action) {
    operation.action = action;
    return add(operation);
  });
}

bool Draft::is_acceptable() const {
  return allowed_.includes(planned_faults(scenario_)) && !objection(pool_, scenario_);
}

}  // namespace poolcheck::properties
