#include "search/failure.hpp"

#include <algorithm>

namespace poolcheck::stress {

bool Knowledge::has(const Symptoms& symptoms) const {
  return std::ranges::binary_search(keys, symptoms.key);
}

void Knowledge::add(const Symptoms& symptoms) {
  if (is_full() || has(symptoms)) return;
  keys.insert(std::ranges::lower_bound(keys, symptoms.key), symptoms.key);
  if (symptoms.violation.invariant == properties::Invariant::no_data_race) {
    races.push_back(symptoms.outcome.signature);
  }
}

}  // namespace poolcheck::stress
