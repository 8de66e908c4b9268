#pragma once

#include <optional>
#include <string_view>

#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

using Objection = std::optional<std::string_view>;

// Why the driver could not follow the scenario with any pool; nothing if it is well formed.
Objection malformation(const Scenario& scenario);

}  // namespace poolcheck::properties
