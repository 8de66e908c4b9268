// Virtual time. It creeps forward with each step and jumps when no thread can run.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// At thread.deadline the thread leaves whatever it waits in, and is enabled as timed out.
void arm_timer(Thread& thread);
void disarm_timer(Thread& thread);

// Enables the thread once `quiet` has passed with nothing else to do.
void arm_settling(Thread& thread, Time quiet);

// Enables the thread when no other can run.
void arm_resting(Thread& thread);

// Moves the clock, firing the timers on the way.
void advance_clock(Time duration);

// The first step before `limit` at which a timer may be due, or else `limit`. Arming a timer or
// moving the clock changes that, and so ends the routine.
std::uint32_t first_step_with_timer(std::uint32_t limit);

// No thread can run: jumps to the next deadline. False if there is none.
bool skip_idle_time();
// Every running thread spins in vain: brings the first settling thread closer to waking.
void skip_towards_settling();

void reset_timers();

}  // namespace poolcheck::scheduler
