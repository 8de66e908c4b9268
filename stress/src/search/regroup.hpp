#pragma once

#include <span>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// The shards' findings, as one search of the whole campaign would have met and grouped them.
std::vector<Finding> regrouped(std::span<const Report* const> shards);

}  // namespace poolcheck::stress
