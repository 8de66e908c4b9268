// Sleeping until a condition on atomics holds. It is built on a mutex and a condition variable
// because atomic waits can be neither timed nor stopped, and lose wake-ups in libstdc++ 12.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>
#include <stop_token>

namespace poolcheck::pool {

using Clock = std::chrono::steady_clock;
using Deadline = std::optional<Clock::time_point>;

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
  bool awaited() const { return awaited_.load(); }

  void notify_all() {
    if (awaited()) wake_all();
  }

  // False if the limit came first. `done` is called with no lock held.
  template <class Predicate>
  bool wait(Predicate done, const Limit& limit = {}) {
    while (!done()) {
      if (limit.reached()) return false;
      const std::uint64_t epoch = enlist();
      if (done()) break;
      sleep(epoch, limit);
    }
    return true;
  }

 private:
  std::uint64_t enlist() {
    const std::lock_guard lock(mutex_);
    if (!wake_) wake_.emplace();
    awaited_.store(true);
    return epoch_;
  }

  void sleep(std::uint64_t epoch, const Limit& limit) {
    const std::stop_callback on_stop(limit.stop, [this] { wake_all(); });
    const auto woken = [&] { return epoch_ != epoch; };
    std::unique_lock lock(mutex_);
    if (limit.deadline) {
      wake_->wait_until(lock, *limit.deadline, woken);
    } else {
      wake_->wait(lock, woken);
    }
  }

  // Lowers the flag, so that one sleep costs one system call however many notifies follow.
  [[gnu::noinline]] void wake_all() {
    {
      const std::lock_guard lock(mutex_);
      awaited_.store(false);
      ++epoch_;
    }
    wake_->notify_all();
  }

  std::atomic<bool> awaited_{false};  // Written under mutex_.
  std::mutex mutex_;                  // Leaf.
  std::uint64_t epoch_ = 0;
  // Made by the first waiter, so that an event can be a constant-initialised static.
  std::optional<std::condition_variable> wake_;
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
