// A failure that needs a preemption at a racy access makes sense only beside the other accesses to
// memory that races. The first run of an explanation learns which bytes do, and the second records
// the accesses to them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

void forget_racy_accesses();

// A race on them has been passed over.
void learn_racy_bytes(std::uintptr_t address, std::size_t size);
// The thread has announced a plain access as a step.
void note_access_step(Thread& self);

void record_if_racy_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                           Site site);

}  // namespace poolcheck::scheduler
