#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace poolcheck::stress::native {

// Tells a process that can never run again from one that is only slow, asleep or waiting for the
// outside world. It never goes by elapsed time, so a loaded machine cannot fool it.
class Watchdog {
 public:
  explicit Watchdog(pid_t process) : process_(process) {}

  // True if, at this call and the last, every thread was in a futex wait with no deadline, none
  // has run in between, and the process handles no signal that could wake one.
  bool is_deadlocked();

  // Those that the latest call found waiting.
  const std::vector<pid_t>& threads() const { return threads_; }

 private:
  pid_t process_;
  std::vector<pid_t> threads_;
  std::uint64_t switches_ = 0;  // Their context switches, all together.
};

}  // namespace poolcheck::stress::native
