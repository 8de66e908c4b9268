// The program's clocks, all of which show virtual time.
#pragma once

#include <ctime>

#include "core/state.hpp"

namespace poolcheck::scheduler {

inline bool is_valid(const timespec& time) {
  return time.tv_nsec >= 0 && time.tv_nsec < 1'000'000'000;
}

// Null, or decades away, is never.
Time deadline_at(clockid_t clock, const timespec* time);
Time deadline_after(const timespec* duration);

// Reading takes time, so that a loop on the clock gets somewhere.
timespec read_clock(Thread& self, clockid_t clock, Site site);

// As clock_nanosleep.
int sleep_on_clock(Thread& self, clockid_t clock, int flags, const timespec& time, Site site);

}  // namespace poolcheck::scheduler
