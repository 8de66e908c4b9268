// Waiting without sleeping.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <thread>

namespace poolcheck::pool {

// Two lines, because x86 prefetches them in pairs.
inline constexpr std::size_t kFalseSharingRange = 128;

// A microsecond or two, in which a rival for a cache line can get much done without losing it.
inline constexpr unsigned kGiveWay = 64;

inline void relax_cpu(unsigned times) {
  for (unsigned i = 0; i < times; ++i) {
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
  }
}

// Starts to take a cache line from whoever has it. Without a -march flag, __builtin_prefetch asks
// x86 only for a copy to read, which gains nothing.
template <class T>
void prefetch_for_writing(const T& object) {
#if defined(__x86_64__)
  asm("prefetchw (%0)" : : "r"(&object));
#elif defined(__GNUC__)
  __builtin_prefetch(&object, 1);
#endif
}

// Looks once and then up to `polls` more times, ever less eagerly. It never yields: beside busy
// threads a yield gives away a whole time slice.
//
// A spin cannot succeed while the thread that it waits for needs this very CPU. So where this
// thread's spins keep failing, it skips all but an occasional one.
template <class Predicate>
bool spin_until(unsigned polls, Predicate done) {
  constexpr unsigned kLongestGap = 32;
  constexpr unsigned kTolerated = 32;
  constexpr unsigned kRetryEvery = 16;
  static thread_local constinit unsigned failures = 0;  // One count for each caller's lambda.

  if (done()) return true;
  if (polls == 0 || (++failures > kTolerated && failures % kRetryEvery != 0)) return false;
  for (unsigned poll = 1; poll <= polls; ++poll) {
    relax_cpu(std::min(poll, kLongestGap));
    if (done()) {
      failures = 0;
      return true;
    }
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
