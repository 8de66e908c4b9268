// What runs when a thread or the program ends. It runs under control, as other threads go on.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// In any schedule of this process.
inline bool has_ever_made_keys = false;

// Destroys the running thread's thread_local objects, then its key values.
void run_thread_exit_handlers();

[[noreturn]] void exit_program(Thread& self, int status, Site site);

}  // namespace poolcheck::scheduler
