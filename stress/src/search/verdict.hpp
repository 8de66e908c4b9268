#pragma once

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

inline constexpr std::string_view kRequiredButMissed = "required but not exercised";

inline constexpr std::string_view kTestSkipsItself = "the test skips itself";

// Sets the verdict from the findings, from `reason` if something already stands against a pass,
// and from what was exercised. Puts the findings in the order of the campaign.
void decide_verdict(Report& report);

}  // namespace poolcheck::stress
