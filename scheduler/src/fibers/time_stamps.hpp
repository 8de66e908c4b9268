// The processor's time-stamp counter, which shows virtual time too.
#pragma once

#include <sys/ucontext.h>

namespace poolcheck::scheduler {

// From now on, reading the counter raises SIGSEGV.
void trap_time_stamps();

// Performs the interrupted instruction, if it reads the counter.
bool emulate_time_stamp(greg_t* registers);

}  // namespace poolcheck::scheduler
