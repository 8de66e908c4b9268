// Waiting without sleeping.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>

namespace poolcheck::pool {

// Two lines, because x86 prefetches them in pairs.
inline constexpr std::size_t kFalseSharingRange = 128;

inline void relax_cpu(unsigned times) {
  for (unsigned i = 0; i < times; ++i) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }
}

// Looks up to `polls` times, ever less eagerly. It never yields: beside busy threads a yield gives
// away a whole time slice.
template <class Predicate>
bool spin_until(unsigned polls, Predicate done) {
  constexpr unsigned kLongestGap = 32;
  for (unsigned poll = 0; poll < polls; ++poll) {
    if (done()) return true;
    relax_cpu(std::min(poll + 1, kLongestGap));
  }
  return false;
}

// Waits for a thread that is a few instructions from done and will tell nobody. If that takes
// long it has been preempted, and may need this CPU.
class Backoff {
 public:
  void pause() {
    ++rounds_;
    if (rounds_ <= kSpins) {
      relax_cpu(2U << rounds_);
    } else if (rounds_ <= kSpins + kYields) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
  }

 private:
  static constexpr unsigned kSpins = 3;
  static constexpr unsigned kYields = 16;
  unsigned rounds_ = 0;
};

}  // namespace poolcheck::pool
