// Runs scenarios against the adapters that this program registered with POOLCHECK_POOL.
// It uses only scheduler/control.hpp, pthreads and the adapter, and orders no memory accesses that
// the pool should have ordered.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/history.hpp"
#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// In order of registration. Complete once static constructors have run.
std::size_t variant_count();
PoolDescription describe_variant(std::size_t variant);
std::optional<std::size_t> find_variant(std::string_view name);

enum class Timing : bool { real, controlled };

// Runs a legal scenario on the calling thread and returns when it is over; under the scheduler,
// call it after checkpoint() and follow it with finish(0). It first resets `history`, which must
// have started as zeroed memory, and its own state, so the previous run may have been abandoned.
// One run at a time. After a violation on real threads, the process is not fit for another.
void drive(std::size_t variant, const Scenario& scenario, Timing timing, History& history);

}  // namespace poolcheck::properties
