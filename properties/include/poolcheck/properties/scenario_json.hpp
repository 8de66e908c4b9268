// A scenario as a JSON object. Fields and values are named, and a name never changes its meaning.
#pragma once

#include <string>
#include <string_view>

#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

std::string scenario_to_json(const Scenario& scenario);

// Throws std::invalid_argument, naming the cause. The result is well formed, so it can be put into
// words; whether it is legal for a given pool is for objection() to say.
Scenario scenario_from_json(std::string_view text);

}  // namespace poolcheck::properties
