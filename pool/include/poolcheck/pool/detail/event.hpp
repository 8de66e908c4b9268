// Sleeping until a condition on atomics holds.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stop_token>

#include "poolcheck/pool/detail/wait_word.hpp"

namespace poolcheck::pool {

// A timeout so long that adding it could overflow is no deadline at all.
template <class Rep, class Period>
Deadline deadline_after(std::chrono::duration<Rep, Period> timeout) {
  constexpr std::chrono::hours kCentury(24 * 365 * 100);
  if (std::chrono::duration<double>(timeout) > kCentury) return std::nullopt;
  if (timeout <= timeout.zero()) return Clock::now();
  return Clock::now() + std::chrono::ceil<Clock::duration>(timeout);
}

// When a wait gives up.
struct Limit {
  Deadline deadline{};
  std::stop_token stop{};

  bool reached() const { return stop.stop_requested() || (deadline && Clock::now() >= *deadline); }
};

// The waiter raises a flag and then reads the condition; the notifier changes the condition and
// then reads the flag. All four must be seq_cst, or under one mutex, so that one sees the other.
// A notifier must keep the event alive until its call returns.
class Event {
 public:
  bool awaited() const { return (word_.load() & kAwaited) != 0; }

  void notify_all() {
    if (awaited()) wake_all();
  }

  // False if the limit came first. `done` is called with no lock held.
  template <class Predicate>
  bool wait(Predicate done, const Limit& limit = {}) {
    while (!done()) {
      if (limit.reached()) return false;
      const std::uint32_t seen = word_.fetch_or(kAwaited) | kAwaited;
      if (done()) break;
      const std::stop_callback on_stop(limit.stop, [this] { notify_all(); });
      word_.sleep(seen, limit.deadline);
    }
    return true;
  }

 private:
  static constexpr std::uint32_t kAwaited = 1;  // The other bits count wake-ups.

  // Lowers the flag, so that one sleep costs one system call however many notifies follow.
  [[gnu::noinline]] void wake_all() {
    std::uint32_t word = word_.load();
    if ((word & kAwaited) != 0 && word_.compare_exchange_strong(word, word + 1)) word_.wake_all();
  }

  WaitWord word_{};
};

// One of a few events that live as long as the process, for objects too small and too many to have
// their own. Sharing one costs only a needless wake-up now and then.
inline Event& shared_event(const void* object) {
  constexpr std::size_t kEvents = 61;
  // Never destroyed, since a global pool's workers may outlast any other static.
  union Lasting {
    constexpr Lasting() : event() {}
    ~Lasting() {}
    alignas(64) Event event;
  };
  static constinit Lasting events[kEvents];
  return events[reinterpret_cast<std::uintptr_t>(object) % kEvents].event;
}

}  // namespace poolcheck::pool
