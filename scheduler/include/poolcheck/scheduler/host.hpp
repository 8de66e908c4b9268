// The side of the scheduler that runs schedules. The host is linked into the engine's library,
// whose globals are never rewound.
//
// Whatever the host gets from malloc or new vanishes at the next run_schedule(). It keeps lasting
// state in globals, on its stack or in mapped memory, and does its I/O by system calls, not stdio.
#pragma once

#include <cstdint>
#include <span>

#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::scheduler {

// The scheduler takes control only of a process that starts with this variable set. In any other,
// the program runs as if it were not there.
inline constexpr const char* kControlVariable = "POOLCHECK_CONTROL";

// Defined by the host. Called once, on a stack of its own, when the program reaches its
// checkpoint: checkpoint(), its first thread creation, its first change to a file or its end,
// whichever comes first. An engine may take it sooner.
[[noreturn]] void host_main();

// Runs the program from its checkpoint to an end. Its standard output and error are discarded.
// Crashes and endless loops come back as outcomes. The result lasts until the next call.
const Outcome& run_schedule(const Plan& plan);

// The same, slowly: fills `trace` and lets the program's output through. The program may run more
// than once, so per-schedule state must be reset by the program, after its checkpoint.
const Outcome& explain_schedule(const Plan& plan, Trace& trace);

// For a debugger, as the first and only schedule of the process: runs it with a real thread for
// each of the program's. The thread concerned calls poolcheck_at_step() just before `stop_step`,
// unless that is 0, and poolcheck_at_end() at the end. The debugger must pass on SIGSYS, SIGSEGV
// and the other crash signals without stopping.
[[noreturn]] void debug_schedule(const Plan& plan, std::uint32_t stop_step, Trace& scratch);

// Those of the latest schedule. They may be passed straight back as a plan's decisions.
std::span<const Decision> decisions();

// Of the latest schedule's steps at which a thread was chosen, as many as fit. Returns how many.
// Only `controlled` can tell, and only of a schedule whose index is 0.
std::size_t copy_footprints(std::span<Footprint> footprints);

// Fills only the trace's modules.
void list_modules(Trace& trace);

// Null if this machine can run the engine, or else the reason why not.
const char* obstacle();

}  // namespace poolcheck::scheduler
