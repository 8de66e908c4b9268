// The process that runs one schedule, as its parent sees it.
#pragma once

#include <sys/types.h>

#include <cstddef>
#include <cstdint>

#include "core/recorder.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// In memory that both share.
struct ChildState {
  pid_t running_thread;
  std::uint64_t switches;

  bool concluded;  // Then the rest is set.
  Outcome outcome;
  Hindsight learnt;
  std::size_t decision_count;
};

// Returns once the child is gone. If it did not conclude, the outcome says what became of it.
void await_child(pid_t child, ChildState& state);

}  // namespace poolcheck::scheduler
