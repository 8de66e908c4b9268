// Works out from the steps when each thread held a lock, waited, or stood preempted.
#pragma once

#include <vector>

#include "pictures/timeline.hpp"

namespace poolcheck::cli {

// The rows may begin in the middle of a schedule. `timeline` needs only its lanes and rows.
std::vector<Span> spans_of(const Timeline& timeline);

}  // namespace poolcheck::cli
