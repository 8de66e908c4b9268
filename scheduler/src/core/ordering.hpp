// Happens-before. It decides what races and which stores a load may still read, so with no memory
// checks and only seq_cst atomics, a schedule comes out the same without its clocks.
#pragma once

#include "core/engine.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

inline constinit bool has_missed_clocks = false;  // In any schedule of this process.

// What happens next may depend on the clocks.
inline void require_clocks() {
  if (!run.keeps_clocks) has_missed_clocks = run.must_run_again = true;
}

// What the thread does from now on is not covered by what it has just released.
inline void advance_tick(Thread& self) {
  self.epoch += std::uint64_t{1} << 32;
  self.clock->set(self.id, self.tick());
}

inline void release_to(Thread& self, VectorClock& clock) {
  if (!run.keeps_clocks) return;
  clock.join(*self.clock);
  advance_tick(self);
  engine::released(&clock);
}

inline void acquire_from(Thread& self, const VectorClock& clock) {
  if (!run.keeps_clocks) return;
  clock.pass_to(*self.clock);
  engine::acquired(&clock);
}

}  // namespace poolcheck::scheduler
