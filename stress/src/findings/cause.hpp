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
};

// Sets the finding's id and kinship. The id comes from the invariant and from names, never lines,
// so it survives edits that only move lines. Meant for a failure that has been shrunk, in which
// everything left plays a part.
void identify_cause(Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances);

}  // namespace poolcheck::stress
