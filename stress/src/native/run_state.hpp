// The `native` engine runs each schedule in a forked child, on free-running threads under the real
// ThreadSanitizer. This is what the child and its watching parent share.
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>

#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::stress::native {

struct RunState {
  scheduler::Plan plan;
  scheduler::Trace* trace;  // In shared memory too.
  scheduler::Outcome outcome;
  std::atomic<bool> ended;  // The first thread to set this writes the outcome.
  std::atomic<std::uint32_t> threads_started;
  std::atomic<std::uint32_t> stacks_captured;
  std::array<std::atomic<pid_t>, scheduler::kMaxThreads> system_ids;  // By ThreadId.
};

// Null until the checkpoint, and for ever in a process that is not a worker.
inline RunState* run_state = nullptr;

// In the child, before it returns from the checkpoint.
void adopt_main_thread();
void install_signal_handlers();

// Makes a thread of the child record its stack in the trace.
void request_stack(pid_t child, pid_t thread);

}  // namespace poolcheck::stress::native
