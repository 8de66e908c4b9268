// Each experiment puts a pool in one plain situation, with no race in it, and reports what it does.
// That is taken as what its author meant, and the search holds every other schedule to it.
#pragma once

#include <string>

#include "trial/bench.hpp"

namespace poolcheck::trial {

void run_experiment(const std::string& name, Bench& bench);

}  // namespace poolcheck::trial
