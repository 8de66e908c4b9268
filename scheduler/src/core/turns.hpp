// Announce, then execute: a thread says what it will do next and waits for its turn.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Publishes the thread's next operation. An armed interrupt runs first.
void announce(Thread& self, OperationKind kind, Site site);
Object& announce(Thread& self, OperationKind kind, Site site, const volatile void* address,
                 ObjectKind object_kind);

// Changes what a thread is waiting to do.
void set_pending(Thread& thread, OperationKind kind, Object& object, ObjectKind object_kind,
                 Site site);

// Returns when the thread is chosen to perform what it announced. For a thread that has finished,
// it lets the next one run, and may or may not return.
void take_turn(Thread& self);

// Makes as many of the coming steps routine as may be.
void begin_routine();

// Counts the next step, if it is routine.
inline bool try_begin_routine_step() {
  if (run.steps + 1 >= run.routine_until) [[unlikely]] {
    return false;
  }
  ++run.steps;
  run.program.now += run.step_time;
  run.access_budget = kAccessesPerTurn;
  return true;
}

// For an operation whose delay no other thread could notice. See grain.hpp.
void take_unseen_turn(Thread& self);

// An operation on no object that is always enabled.
void simple_step(Thread& self, OperationKind kind, Site site);

// The first thing that a thread does whenever it is switched to.
void resume(Thread& self);

}  // namespace poolcheck::scheduler
