// Delivers a fault plan to any pool, through the engine's interposition. It serves one run at a
// time, and orders no memory accesses.
#pragma once

#include <pthread.h>

#include <cstdint>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/scheduler/control.hpp"

namespace poolcheck::faults {

// Both run on the thread that the fault hits.
struct Listener {
  void (*fired)(Kind kind);
  void (*stall_ended)();  // After a stall or a close race.
};

// Forgets the previous run.
void inject(const Plan& plan, const Listener& listener);

// Some thread is being held by a stall or a close race.
bool stalling();

// Starts a thread of the harness. The plan neither counts it nor fails it. Aborts on failure.
pthread_t start_exempt_thread(void* (*body)(void*), void* argument);
// The first thing that such a thread does, so that it is not stalled as a worker.
void exempt_from_stall();

// Allocations on this thread count towards the plan while the innermost window is open: only a
// call that can report the failure to its caller is asked to survive it.
class AllocationWindow {
 public:
  explicit AllocationWindow(bool open);
  AllocationWindow(const AllocationWindow&) = delete;
  AllocationWindow& operator=(const AllocationWindow&) = delete;
  ~AllocationWindow();

 private:
  bool was_open_;
};

// Raises `closer` just before this thread's `before`-th next synchronising operation, and holds the
// thread there until the closer can get no further. If the scope ends first, raises it then.
class CloseRace {
 public:
  CloseRace(std::uint32_t before, scheduler::Signal& closer);
  CloseRace(const CloseRace&) = delete;
  CloseRace& operator=(const CloseRace&) = delete;
  ~CloseRace();

 private:
  scheduler::Signal& closer_;
};

}  // namespace poolcheck::faults
