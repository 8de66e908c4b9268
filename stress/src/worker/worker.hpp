// The supervisor's other half, linked into every worker program.
#pragma once

#include "worker/channel.hpp"

namespace poolcheck::stress {

// Valid from the checkpoint on.
Channel& channel();

// What a pool's worker does in place of a program of its own.
[[noreturn]] void serve_as_pool();

}  // namespace poolcheck::stress
