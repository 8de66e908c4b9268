// Which failures are one bug.
#pragma once

#include <set>
#include <string>

#include "poolcheck/stress/report.hpp"
#include "worker/channel.hpp"

namespace poolcheck::stress {

struct Cause {
  // From the invariant and the names of functions, so it survives edits that only move lines.
  std::string id;
  // For a race, the lines that take part. One unguarded variable makes races between many pairs of
  // functions, but each pair shares a line with another.
  std::set<std::string> sites;
  bool while_unwinding = false;  // A fault had made the pool's constructor give up.

  // If `other` is the same bug, takes in its sites and returns true.
  bool absorb(const Cause& other);
};

struct Circumstances {
  bool is_pool = false;
  bool constructing = false;   // A pool's constructor has not returned.
  bool task_stranded = false;  // An accepted task has not started.
  std::set<ThreadIndex> clients;
};

// Meant for a failure that has been shrunk, in which everything left plays a part.
Cause cause_of(const Finding& finding, const Symptoms& symptoms,
               const Circumstances& circumstances);

}  // namespace poolcheck::stress
