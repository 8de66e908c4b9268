#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Runs a created thread, from its first turn to its last.
void thread_main(Thread& self);

// Ends the running thread when its function returns or pthread_exit unwinds it.
class ThreadLifetime {
 public:
  ThreadLifetime() = default;
  ~ThreadLifetime();
  ThreadLifetime(const ThreadLifetime&) = delete;
  ThreadLifetime& operator=(const ThreadLifetime&) = delete;
};

}  // namespace poolcheck::scheduler
