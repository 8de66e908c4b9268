#pragma once

#include <set>

#include "poolcheck/stress/report.hpp"
#include "worker/channel.hpp"

namespace poolcheck::stress {

struct Circumstances {
  bool is_pool = false;
  bool constructing = false;   // A pool's constructor has not returned.
  bool task_stranded = false;  // An accepted task has not started.
  std::set<ThreadIndex> clients;
  std::size_t submits = 0;
  // From origin.hpp.
  CallStack drop;
  std::string blamed_function;
  std::string last_words;
};

// Sets the finding's id and kinship. The id comes from the invariant and from names, never lines,
// so it survives edits that only move lines. Meant for a failure that has been shrunk, in which
// everything left plays a part.
void identify_cause(Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances);

// The id of a broken promise or a failing exit goes on after that of its symptom, which is all the
// id that 0.1 gave it. Any other id is returned whole.
std::string symptom_id(const std::string& id);

}  // namespace poolcheck::stress
