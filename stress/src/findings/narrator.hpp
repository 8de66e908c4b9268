#pragma once

#include "search/session.hpp"
#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {

// Tells the failure that `worker` has just explained, all but its first schedule and replay file.
Finding narrate(const Session& session, const Failure& failure, const WorkerProcess& worker,
                Symbolizer& symbolizer);

}  // namespace poolcheck::stress
