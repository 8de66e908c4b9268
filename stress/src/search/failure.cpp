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

void Knowledge::add_site_of_race(const Symptoms& symptoms) {
  const std::uint64_t site = symptoms.outcome.race_site;
  if (site != 0 && !is_full() && std::ranges::count(races, site) == 0) races.push_back(site);
}

}  // namespace poolcheck::stress
