// What the options choose by name. Each throws InputError for an unknown name.
#pragma once

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/invariant.hpp"
#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

properties::InvariantSet selected_invariants(SubjectKind kind, const Options& options);
faults::KindSet selected_faults(SubjectKind kind, const Options& options);
scheduler::StrategyKind selected_strategy(const Options& options);
std::vector<std::uint32_t> selected_variants(const std::vector<properties::PoolDescription>& pools,
                                             const Options& options);
std::vector<std::uint64_t> selected_fixed_scenarios(const Options& options);

}  // namespace poolcheck::stress
