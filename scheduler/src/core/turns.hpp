// Announce, then execute: a thread says what it will do next and waits for its turn.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Publishes the thread's next operation. An armed interrupt runs first.
void announce(Thread& self, OperationKind kind, Site site);
Object& announce(Thread& self, OperationKind kind, Site site, const volatile void* address,
                 ObjectKind object_kind);

// Changes what a thread is waiting to do.
void set_pending(Thread& thread, OperationKind kind, Object& object, Site site);

// Returns when the thread is chosen to perform what it announced.
void take_turn(Thread& self);

// For an operation whose delay no other thread could notice. See grain.hpp.
void take_unseen_turn(Thread& self);

// An operation on no object that is always enabled.
void simple_step(Thread& self, OperationKind kind, Site site);

// The thread has finished: lets the next one run.
void give_up_turn(Thread& self);

// The first thing that a thread does whenever it is switched to.
void resume(Thread& self);

}  // namespace poolcheck::scheduler
