// Lets real threads run one at a time. It is a bare futex, which ThreadSanitizer cannot see, so
// the hand-over orders nothing in its eyes.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

void pass_baton(const Thread& to);
void await_baton(const Thread& self);

// The main thread's real one must last, or the process would end with it.
inline bool ends_with_its_turn(const Thread& thread) { return thread.finished && thread.id != 0; }

}  // namespace poolcheck::scheduler
