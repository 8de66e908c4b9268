// Which scenarios a pool may be asked to survive.
#pragma once

#include <optional>
#include <string_view>

#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// Why the scenario is malformed, asks what the contract does not allow, or could deadlock a correct
// pool; nothing if it is legal. Check a scenario that comes from a file before driving it.
std::optional<std::string_view> objection(const PoolDescription& pool, const Scenario& scenario);

}  // namespace poolcheck::properties
