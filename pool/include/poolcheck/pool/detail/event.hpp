// Sleeping until a condition on atomics holds. It is built on a mutex and condition variables
// because atomic waits can be neither timed nor stopped, and lose wake-ups in libstdc++ 12.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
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

// The waiter enlists and then reads the condition; the notifier changes the condition and then
// reads the list. All four must be seq_cst, or under one mutex, so that one sees the other.
class Event {
 public:
  bool awaited() const { return sleepers_.load() != nullptr; }

  void notify_all() {
    if (awaited()) wake_all();
  }

  // False if the limit came first. `done` is called with no lock held.
  template <class Predicate>
  bool wait(Predicate done, const Limit& limit = {}) {
    while (!done()) {
      if (limit.reached()) return false;
      Sleeper sleeper(*this);
      if (done()) break;
      sleeper.sleep(limit);
    }
    return true;
  }

 private:
  // On the list from its construction until it is woken or destroyed.
  struct Sleeper {
    explicit Sleeper(Event& owner) : event(owner) {
      const std::lock_guard lock(event.mutex_);
      next = event.sleepers_.exchange(this);
    }

    ~Sleeper() {
      const std::lock_guard lock(event.mutex_);
      if (woken) return;
      Sleeper* before = event.sleepers_.load();
      if (before == this) {
        event.sleepers_.store(next);
        return;
      }
      while (before->next != this) before = before->next;
      before->next = next;
    }

    void sleep(const Limit& limit) {
      const std::stop_callback on_stop(limit.stop, [this] { event.wake_all(); });
      std::unique_lock lock(event.mutex_);
      if (limit.deadline) {
        wake.wait_until(lock, *limit.deadline, [this] { return woken; });
      } else {
        wake.wait(lock, [this] { return woken; });
      }
    }

    Event& event;
    std::condition_variable wake;
    // Guarded by the event's mutex.
    Sleeper* next = nullptr;
    bool woken = false;
  };

  // Notifies under the lock, which is what keeps each sleeper alive.
  [[gnu::noinline]] void wake_all() {
    const std::lock_guard lock(mutex_);
    for (Sleeper* sleeper = sleepers_.exchange(nullptr); sleeper; sleeper = sleeper->next) {
      sleeper->woken = true;
      sleeper->wake.notify_one();
    }
  }

  std::atomic<Sleeper*> sleepers_{nullptr};  // Written under mutex_.
  std::mutex mutex_;                         // Leaf.
};

}  // namespace poolcheck::pool
