#pragma once

#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::stress {

// What decides a campaign's findings, beside its seed. None of it depends on the machine or on
// where the checkout is.
std::vector<Setting> settings_of(const Subject& subject, const Options& options);

}  // namespace poolcheck::stress
