// What one unit does about running into failures that have been reported already. It must neither
// spend the search's time on them nor let them use up its schedules.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "worker/channel.hpp"

namespace poolcheck::stress {

class KnownFailures {
 public:
  // A livelock takes as long as a thousand schedules. So after one, each schedule is first tried
  // with this much patience. Nothing is judged by that, but a known livelock can be recognised.
  static constexpr std::uint32_t kGlanceSteps = 2048;
  bool calls_for_glance() const { return has_livelock_; }
  bool recognises(std::uint64_t glimpse) const {
    return glimpse != 0 && std::ranges::count(glimpses_, glimpse) > 0;
  }

  // `glimpse` is the signature of the livelock that a glance at this schedule ended in, or 0.
  void add(const scheduler::Outcome& outcome, std::uint64_t glimpse) {
    const bool is_livelock = outcome.ending == scheduler::Ending::livelock;
    ++count_;
    steps_ += outcome.steps;
    if (is_livelock && outcome.was_fair) {
      has_livelock_ = true;
      glimpses_[count_ % glimpses_.size()] = glimpse;
    } else if (is_livelock || outcome.ending == scheduler::Ending::out_of_memory) {
      ++slow_count_;
    }
  }

  bool are_too_many(const Request& request) const {
    constexpr std::uint32_t kMost = 4;
    if (slow_count_ == kMost) return true;
    if (request.owes_schedules) return false;
    // The time is better spent on another scenario.
    return request.is_pool ? count_ == kMost || steps_ > 50'000 : steps_ > 1'000'000;
  }

 private:
  std::uint32_t count_ = 0;
  std::uint32_t slow_count_ = 0;  // Those that take a large part of a second.
  std::uint64_t steps_ = 0;
  bool has_livelock_ = false;
  std::array<std::uint64_t, 32> glimpses_{};
};

}  // namespace poolcheck::stress
