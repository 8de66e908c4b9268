// Knowing when a pool is idle, with no shared write for each task.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <optional>

#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/queue.hpp"
#include "poolcheck/pool/detail/shared_state.hpp"

namespace poolcheck::pool {

// A thread is busy from before it removes a job from the queue until that job is destroyed, and a
// worker stays busy from one job to the next. So every accepted job is queued or has a busy thread.
class Activity {
 public:
  // A busy thread that is asleep until a future is ready or, with none, until the pool is idle.
  // A task that waits for the pool must not wait for these, as they may be waiting for it.
  class Stall {
   public:
    Stall(Activity& activity, const Frame& frame, const SharedState* awaited)
        : activity_(activity), awaited_(awaited), is_worker_(frame.worker != kNotAWorker) {
      {
        const std::lock_guard lock(activity_.mutex_);
        next_ = std::exchange(activity_.stalls_, this);
      }
      activity_.changed.notify_all();
    }

    ~Stall() {
      const std::lock_guard lock(activity_.mutex_);
      Stall** place = &activity_.stalls_;
      while (*place != this) place = &(*place)->next_;
      *place = next_;
    }

    Stall(const Stall&) = delete;
    Stall& operator=(const Stall&) = delete;

   private:
    friend Activity;
    Activity& activity_;
    const SharedState* const awaited_;
    const bool is_worker_;
    Stall* next_ = nullptr;
  };

  explicit Activity(const Queue& queue) : queue_(queue) {}

  void enter() { busy_.fetch_add(1); }
  void leave() {
    busy_.fetch_sub(1);
    changed.notify_all();
  }
  std::size_t busy() const { return busy_.load(); }

  bool idle() const {
    return empty_while([this] { return busy() == 0; });
  }

  // If nothing is queued and every busy thread is stalled, how many of those are workers.
  // With `only`, the other threads that wait for idleness do not count as stalled.
  std::optional<std::size_t> stalled_workers(const Stall* only = nullptr) const {
    std::size_t workers = 0;
    const bool all_stalled = empty_while([&] {
      const std::lock_guard lock(mutex_);
      // Read first: a future that is still unready afterwards was unready at this moment too.
      std::size_t moving = busy();
      for (const Stall* stall = stalls_; stall != nullptr; stall = stall->next_) {
        if (stall->awaited_ ? stall->awaited_->ready() : only != nullptr && only != stall) continue;
        --moving;
        workers += stall->is_worker_ ? 1 : 0;
      }
      return moving == 0;
    });
    return all_stalled ? std::optional(workers) : std::nullopt;
  }

  // Notified whenever one of the answers above may have become yes.
  Event changed;

 private:
  // The second look at the count catches a task that submitted a child and ended in between.
  template <class Predicate>
  bool empty_while(Predicate holds) const {
    const std::uint64_t pushed = queue_.pushed();
    return queue_.empty() && holds() && queue_.pushed() == pushed;
  }

  const Queue& queue_;
  std::atomic<std::size_t> busy_{0};
  mutable std::mutex mutex_;  // Leaf.
  Stall* stalls_ = nullptr;
};

}  // namespace poolcheck::pool
