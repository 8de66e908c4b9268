// What a test harness may ask of the engine from inside the program. Every engine implements it.
// None of it orders memory accesses, except release() and acquire(), so it hides no race.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// Every schedule starts by returning from here. Does nothing if the checkpoint has been passed.
[[gnu::visibility("default")]] void checkpoint();

// Ends the schedule as `exited`, at once and without exit handlers, whatever other threads do.
[[noreturn, gnu::visibility("default")]] void finish(int status);

// Lets another thread run here.
void step();

// The harness has recorded an event, which a livelock would have prevented.
void note_event();

ThreadId current_thread();
std::uint32_t current_step();

struct Stack;
// Fills in the caller's stack, and returns a hash of the program's frames up to the harness's next.
// It takes no step, but it is slow. Returns 0 on real time.
std::uint64_t describe_caller(Stack& stack);
// A hash of the place of this thread's latest step. 0 on real time.
std::uint64_t describe_latest_step();

// Threads that were created and have not ended, the caller included.
std::size_t live_threads();

// A one-way flag. Zeroed memory is a signal that has not been raised.
struct Signal {
  std::uint32_t raised;
};
void raise(Signal& signal);
// Blocks until the signal is raised. If that never happens, the schedule ends as a hang.
void await(Signal& signal);

// Blocks until `quiet` has passed with every other thread blocked, asleep or spinning in vain.
// With zero, until that state is first reached. On real time this is only a short pause.
void settle(std::chrono::nanoseconds quiet);

// Blocks until every other thread is blocked or asleep. Spinners are left to finish, so an endless
// spin ends the schedule as a livelock. On real time this is only a short pause.
void rest();

// Calls `handler` on this thread just before its `operations`-th next synchronising operation,
// counting from 1. The handler may block. A later call replaces this one, and 0 disarms it.
void interrupt_after(std::uint32_t operations, void (*handler)(void*), void* argument);

// Each runs on the thread concerned and may be null. They are cleared at the checkpoint.
struct Hooks {
  bool (*allow_thread)() = nullptr;  // False: pthread_create fails with EAGAIN.
  void (*thread_started)() = nullptr;
  bool (*allow_allocation)() = nullptr;  // False: operator new throws std::bad_alloc.
};
void set_hooks(const Hooks& hooks);

// Shows the race detector a plain access to an aligned word by the uninstrumented harness.
void note_read(const std::uint64_t* word);
void note_write(std::uint64_t* word);

// What came before release(key) happens before what follows a later acquire(key).
void release(const void* key);
void acquire(const void* key);

}  // namespace poolcheck::scheduler
