#pragma once

#include "core/state.hpp"
#include "fibers/slots.hpp"

namespace poolcheck::scheduler {

// Makes the thread's fiber in this slot.
void give_slot(Thread& thread, const Slot& slot);
// Turns the calling real thread into that fiber.
void enter_fiber(Thread& thread);

// Abandons the schedule, takes a new snapshot with what it asked for, and runs it again.
[[noreturn]] void prepare_and_retry();

}  // namespace poolcheck::scheduler
