#pragma once

#include "findings/cause.hpp"
#include "search/session.hpp"
#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {

struct Story {
  Finding finding;  // Without its first schedule and its replay file.
  Cause cause;
};

// Tells the failure that `worker` has just explained.
Story narrate(const Session& session, const Failure& failure, const WorkerProcess& worker,
              Symbolizer& symbolizer);

}  // namespace poolcheck::stress
