// A hash of the schedule so far that ignores the order of independent steps. Each thread's part
// covers all that the thread has observed, so in a program without races, equal fingerprints mean
// equal states. Only the exhaustive search pays for it.
#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

void begin_fingerprint();
std::uint64_t fingerprint();

void add_step_to_fingerprint(Thread& self);
void add_to_fingerprint(Thread& thread, std::uint64_t observed);
void add_ordered_event_to_fingerprint(Thread& self);

// The thread's future depends on this value, which no step accounts for.
inline void note_observed(Thread& thread, std::uint64_t value) {
  if (run.fingerprinting) [[unlikely]] {
    add_to_fingerprint(thread, value);
  }
}

// The order of such events among themselves matters, whatever objects they concern.
inline void note_ordered_event(Thread& self) {
  if (run.fingerprinting) [[unlikely]] {
    add_ordered_event_to_fingerprint(self);
  }
}

}  // namespace poolcheck::scheduler
