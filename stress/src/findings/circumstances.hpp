// What a failure's cause depends on, beyond its finding and its symptoms.
#pragma once

#include <set>

#include "findings/cast.hpp"
#include "findings/origin.hpp"

namespace poolcheck::stress {

struct Circumstances {
  bool is_pool = false;
  bool constructing = false;   // A pool's constructor has not returned.
  bool closing = false;        // A pool has been told to close, or is being destroyed.
  bool task_stranded = false;  // An accepted task has not started.
  std::set<ThreadIndex> clients;
  std::size_t submits = 0;
  // From origin.hpp.
  std::optional<DropSite> drop;
  std::string blamed_function;
  std::vector<CallStack> loops;
  std::string last_words;
};

// All but those from origin.hpp. `events` is empty for a whole program.
Circumstances circumstances_in(std::span<const properties::Event> events,
                               const properties::Scenario& scenario, const Cast& cast,
                               bool is_pool);

}  // namespace poolcheck::stress
