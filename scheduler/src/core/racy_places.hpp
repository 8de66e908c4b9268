// Memory that has been seen to race. In the later schedules of a batch, a plain access to it is a
// step, so that the search goes on from the race to the harm that it does.
#pragma once

#include <cstdint>

namespace poolcheck::scheduler {

// Returns whether any place is known.
bool begin_racy_places(bool forget);
void note_racy_place(std::uintptr_t address);
void commit_racy_places();

// May say yes to a few other places too.
bool is_racy_place(std::uintptr_t address);

}  // namespace poolcheck::scheduler
