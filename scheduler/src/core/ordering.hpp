// Happens-before.
#pragma once

#include "core/engine.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// What the thread does from now on is not covered by what it has just released.
inline void advance_tick(Thread& self) {
  self.epoch += std::uint64_t{1} << 32;
  self.clock->set(self.id, self.tick());
}

inline void release_to(Thread& self, VectorClock& clock) {
  clock.join(*self.clock);
  advance_tick(self);
  engine::released(&clock);
}

inline void acquire_from(Thread& self, const VectorClock& clock) {
  clock.pass_to(*self.clock);
  engine::acquired(&clock);
}

}  // namespace poolcheck::scheduler
