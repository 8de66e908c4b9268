// Tells what has happened, and what is not going to, from the state of this process's threads.
#pragma once

#include <sys/types.h>

#include <functional>

namespace poolcheck::trial {

// Waits for `happened`. Gives up once every other thread has long been asleep, or has spun for
// long. Neither is measured by the wall clock, so a busy machine gives the same answer.
bool eventually(const std::function<bool()>& happened);

// How many sleeps and timed waits the thread with this id has begun since it was first asked about.
int timed_waits_of(pid_t thread);

// Those of this process, the caller included.
int thread_count();

}  // namespace poolcheck::trial
