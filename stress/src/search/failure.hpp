#pragma once

#include <algorithm>
#include <vector>

#include "worker/channel.hpp"

namespace poolcheck::stress {

// A schedule that failed, with all that it takes to run it again.
struct Failure {
  Unit unit;
  std::vector<scheduler::Decision> decisions;
  Symptoms symptoms;
};

// Failures that have been accounted for, which workers pass over.
struct Knowledge {
  std::vector<std::uint64_t> keys;  // Sorted.
  std::vector<std::uint64_t> races;

  bool is_full() const { return std::max(keys.size(), races.size()) >= kMaxKnownKeys; }
  bool has(const Symptoms& symptoms) const;
  void add(const Symptoms& symptoms);
  // Also passes over that access from any other caller.
  void add_site_of_race(const Symptoms& symptoms);
};

}  // namespace poolcheck::stress
