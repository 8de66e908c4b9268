// For a debugger, which cannot see fibers: one schedule with a real thread for each. Stacks and
// heaps stay where they were, so the schedule replays exactly.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

void create_real_thread(Thread& thread);
void switch_real_threads(Thread& from, Thread& to);

}  // namespace poolcheck::scheduler
