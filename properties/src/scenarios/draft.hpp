// A scenario under construction, which is legal after every step.
#pragma once

#include <cstdint>
#include <initializer_list>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// More than any but a contended scenario has tasks.
inline constexpr std::uint16_t kRoomyCapacity = 64;

class Draft {
 public:
  Draft(const PoolDescription& pool, faults::KindSet allowed);

  // These two come before any operation. An unbounded pool keeps its roomy capacity.
  void set_size(std::uint16_t workers, std::uint16_t capacity = kRoomyCapacity);
  bool set_faults(const faults::Plan& plan);

  // Adds all of them or none.
  bool add_all(std::initializer_list<Operation> operations);
  // If the operation is legal only with a wait after it, adds that too.
  bool add(const Operation& operation);
  // Adds `operation` with the first of these actions that makes it legal.
  bool add_any(std::initializer_list<Action> actions, Operation operation = {});

  OperationIndex next_index() const { return scenario_.operation_count; }
  const PoolDescription& pool() const { return pool_; }
  bool allows(faults::Kind kind) const { return allowed_.contains(kind); }
  Scenario& scenario() { return scenario_; }

 private:
  bool is_acceptable() const;

  const PoolDescription& pool_;
  faults::KindSet allowed_;
  Scenario scenario_;
};

// random.cpp
struct Appetite {
  int min_operations;
  int max_operations;
  int min_clients;
};
void fill_at_random(Draft& draft, const Appetite& appetite, std::uint64_t seed,
                    std::uint64_t number);

}  // namespace poolcheck::properties
