// The supervisor's other half, linked into every worker program.
#pragma once

#include "worker/channel.hpp"

namespace poolcheck::stress {

// Valid from the checkpoint on.
Channel& channel();

}  // namespace poolcheck::stress
