#pragma once

#include <set>

#include "findings/circumstances.hpp"
#include "poolcheck/stress/report.hpp"
#include "worker/channel.hpp"

namespace poolcheck::stress {

// Names for the parts of a cause.
using Marks = std::set<std::string>;
Marks marks_of_lost_wake_ups(const Finding& finding);
Marks marks_of_faults(const Symptoms& symptoms);
std::string mark_of_drop(const DropSite& drop);

// The id comes from the invariant and from names, never line numbers, so it survives edits that
// only move lines. Meant for a failure that has been shrunk, in which everything left plays a part.
std::string id_of_cause(const Finding& finding, const Symptoms& symptoms,
                        const Circumstances& circumstances);

// The id that 0.1 gave, which is nearly always the first half of that one. For 0.1, a later close
// or pause was part of every loss, so these are the symptoms as they were judged.
std::string former_id_of(const Finding& finding, const Symptoms& symptoms,
                         const Circumstances& circumstances);
bool is_former_id(const std::string& id);

}  // namespace poolcheck::stress
