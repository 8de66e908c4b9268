// Why the threads of a hung schedule are blocked.
#pragma once

#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// Whether it is in a cycle of threads that each wait for the next.
bool awaits_itself(const std::vector<Wait>& waits, const Wait& wait);

// A predicate may take and give back locks of its own.
enum class Gap : std::uint8_t { since_own_lock, since_any_lock };

// The notify that fell between a blocked thread's last look at its condition and its wait, or null.
// That is a lost wake-up for certain, and names both sides of it.
const Step* notify_in_the_gap(const std::vector<Step>& steps, ThreadIndex waiter,
                              Gap gap = Gap::since_own_lock);

// The last notify that the waiter's object ever got, if it came before the wait and could have
// woken it; or null. An idle worker has one too, so this only matters if someone needs the waiter.
const Step* last_notify_before_wait(const std::vector<Step>& steps, ThreadIndex waiter);

}  // namespace poolcheck::stress
