// Spinning. A strategy may starve threads for a while, which is how it finds bugs. Once nothing
// has happened for long, the scheduler takes over and is fair; if still nothing happens, that is a
// livelock. Fair steps follow from the decisions before them, so they are not recorded.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Shared memory has changed, or a thread was woken.
inline void note_change() { run.changed_at = run.steps; }

// A thread has started or ended, or the harness has seen something happen.
inline void note_milestone() { run.changed_at = run.progressed_at = run.steps; }

// The latest step that a livelock would not have allowed.
inline std::uint32_t last_sign_of_life() {
  return run.rules.explicit_progress ? run.progressed_at : run.changed_at;
}

// Called once a step. May end the schedule as a livelock.
bool must_be_fair(Thread& self);
// Whether the step in progress was chosen fairly.
bool is_being_fair();
ThreadId choose_fairly(const Thread& previous);

// Of a livelock: a hash of the set of places that its threads keep passing.
std::uint64_t places_of_spins();

void reset_fairness();

}  // namespace poolcheck::scheduler
