// Fills in a Trace. A search records nothing; an explanation runs the schedule once to learn where
// it fails, and once more to record what led there.
#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// What the first run of an explanation leaves for the second.
struct Hindsight {
  std::uint32_t last_step = 0;          // The latest one worth showing.
  std::uintptr_t address = 0;           // Of a race or a bad access.
  ThreadId earlier_thread = kNoThread;  // The other side of a race.
  AccessKind earlier_kind = AccessKind::none;
};

struct Recorder {
  Trace* trace = nullptr;
  Hindsight expected;
  Hindsight learnt;
  Step scratch{};
  Step* step = &scratch;
  ThreadId previous_thread = 0;
  Site earlier_site = 0;
};
inline constinit Recorder recorder;

inline bool is_recording() { return recorder.trace != nullptr; }

// The step in progress, for the model to add its result to. Harmless when nothing is recorded.
inline Step& this_step() { return *recorder.step; }

void begin_recording(Trace* trace, const Hindsight& expected);
void record_step(Thread& self);
// Completes the step that ended a wait in `object`.
void record_wake(Thread& self, const Object& object);

// Keeps the access if it is the other side of the failure that this schedule will end in.
void record_if_earlier_access(Thread& self, std::uintptr_t address, std::size_t size,
                              AccessKind kind, Site site);

// ThreadSanitizer knows the stacks of both sides, but nothing of steps.
void record_sanitizer_accesses(const Access& later, const Access& earlier);

void describe_access(Access& access, const Thread& self, std::uintptr_t address, std::size_t size,
                     AccessKind kind, Site site);

}  // namespace poolcheck::scheduler
