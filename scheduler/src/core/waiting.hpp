// Blocking and waking, for every kind of object.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Takes the thread's turn for an operation that needs its announced object to be available, as it
// now is or is not. If the object is unavailable on return, the deadline has passed.
void await_available(Thread& self, bool available, Time deadline);

inline void make_available(const Object& object) { run.enabled.insert(object.waiting); }
inline void make_unavailable(const Object& object) { run.enabled.erase(object.waiting); }

enum class Spurious : bool { never, possible };

// Blocks in the announced object, if any, until wake() or the deadline.
Wake await_wake(Thread& self, Time deadline, Spurious spurious);

// Ends the wait of a thread that is blocked in `object`.
void wake(Thread& self, Object& object, Thread& waiter);

// Chooses whom a notify reaches among `waiters`, which must not be empty.
Thread& choose_waiter(Thread& self, const ThreadSet& waiters);

void sleep_until(Thread& self, Time deadline, Site site);

}  // namespace poolcheck::scheduler
