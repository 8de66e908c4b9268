// All that differs between the engines. fibers/ and threads/ each define these.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler::engine {

// Takes control of the calling thread as `main`.
void start(Thread& main);

// Calls __libc_start_main's continuation, on the stack that the main thread is to use.
[[noreturn]] void enter_program(void (*continuation)());

// Hands the process to the host. Returns once for each schedule.
void checkpoint();

// Runs the schedule that begin_schedule() has set up, and returns once run.outcome and the
// decisions are final.
void execute(bool show_output);

// Runs it in this very process, on real threads, and never rewinds.
[[noreturn]] void execute_for_debugger();

// Readies `thread` to call thread_main() when it first gets its turn, and sets its handle.
void create(Thread& thread);

// Returns when `from` gets its next turn. If it has finished, this may or may not return. A thread
// that is switched to after the schedule's end calls show_stack_to_inspector().
void switch_to(Thread& from, Thread& to);
// The program is exiting: writes out what stdio holds, if anyone will see it.
void flush_output();
// A coarse schedule cannot tell whether a thread is getting anywhere.
[[noreturn]] void retry_with_fine_grain();
// The schedule is over.
[[noreturn]] void conclude();

// Happens-before edges, for an engine whose race detector keeps clocks of its own.
void released(const void* key);
void acquired(const void* key);

// The thread is about to use a mutex or the like.
void check_not_freed(Thread& self, std::uintptr_t address);
// The thread is about to access memory.
void check_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                  Site site);

// The same for an atomic access, with memory checks on. Returns whether it is sure that there
// was nothing to report.
bool check_atomic_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind);

// A plain access, if it can be checked at once and there is nothing to report. A glance takes few
// enough registers that its caller need save none.
enum class Look : bool { glance, closer };
bool try_routine_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                        Look look);

// The call from `site` to `hook` has nothing to do in this schedule.
void skip_hook(Site site, void* hook);

// The running thread enters or leaves code whose accesses are not to be checked for races.
void suspend_checks(bool suspended);

}  // namespace poolcheck::scheduler::engine
