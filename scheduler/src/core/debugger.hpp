// Stopping in a debugger.
#pragma once

#include <cstdint>

// A debugger may set this to stop again at a later step.
extern "C" [[gnu::visibility("default")]] std::uint32_t poolcheck_stop_step;

namespace poolcheck::scheduler {

inline bool is_debugging = false;

void stop_before_step();
// Then ends the process, as there is no host to return to.
[[noreturn]] void stop_at_end();

}  // namespace poolcheck::scheduler
