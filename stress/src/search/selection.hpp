// What the options choose by name. Each throws InputError for an unknown name.
#pragma once

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/invariant.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

properties::InvariantSet selected_invariants(SubjectKind kind, const Options& options);
faults::KindSet selected_faults(SubjectKind kind, const Options& options);
scheduler::StrategyKind selected_strategy(const Options& options);

}  // namespace poolcheck::stress
