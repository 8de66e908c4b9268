// Makes and shrinks scenarios. Every one of them is legal for its pool; see legality.hpp.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::properties {

// A pure function of its arguments. Number 0 is the shutdown drill, as far as the adapter can
// perform it. Fixed scenarios follow, then random ones, small at first.
Scenario scenario_number(const PoolDescription& pool, faults::KindSet allowed, std::uint64_t seed,
                         std::uint64_t number);

// The numbers below this one do not depend on the seed.
std::uint64_t fixed_scenario_count();
// As in "drill" or "submit-against-close".
std::string_view fixed_scenario_name(std::uint64_t number);
// Nothing if the adapter or the allowed faults leave nothing of it; scenario_number() then
// substitutes a random one.
std::optional<Scenario> fixed_scenario(const PoolDescription& pool, faults::KindSet allowed,
                                       std::uint64_t number);

// Hundreds of operations from several clients, for real threads.
Scenario contended_scenario(const PoolDescription& pool, faults::KindSet allowed,
                            std::uint64_t seed, std::uint64_t number);

// Strictly simpler scenarios, boldest first: fewer operations, clients, faults and workers.
// Taking any one of them again and again comes to an end.
std::vector<Scenario> smaller_scenarios(const PoolDescription& pool, const Scenario& scenario);

// `base` with the fields that a scenario decides: spurious wakes, early timeouts and progress.
inline scheduler::Rules rules_for(const Scenario& scenario, scheduler::Rules base = {}) {
  base.spurious_wakes = scenario.faults.spurious_wakes;
  base.early_timeouts = scenario.faults.early_timeouts;
  base.explicit_progress = true;
  return base;
}

// Those that the scenario asks for, whether or not they fire in a given run.
faults::KindSet planned_faults(const Scenario& scenario);

}  // namespace poolcheck::properties
