// Waiting for room in the queue.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>

#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/queue.hpp"
#include "poolcheck/pool/detail/spin.hpp"

namespace poolcheck::pool {

// A submitter that took each slot as it came free would spin, or be woken, once for every task,
// on a CPU that a worker could use. So while the queue is moving it stays away until half is free.
class Room {
 public:
  Room(const PoolOptions& options, const Queue& queue) : options_(options), queue_(queue) {}

  // Two loads when nobody waits.
  void job_left() {
    any_.notify_all();
    if (plenty_.awaited() && half_free()) plenty_.notify_all();
  }

  // For anything else that a waiter's predicate reads.
  void notify_all() {
    any_.notify_all();
    plenty_.notify_all();
  }

  // Sleeps until the first change that makes `done` true.
  template <class Predicate>
  bool wait(Predicate done, const Limit& limit = {}) {
    return any_.wait(done, limit);
  }

  // Waits until `task` would fit or `give_up` is true. False if the limit comes first.
  template <class Predicate>
  bool wait_to_push(const TaskOptions& task, Predicate give_up, const Limit& limit) {
    const auto done = [&] { return queue_.has_room(task) || give_up(); };
    if (limit.reached()) return false;
    if (!queue_.uses_ring() || options_.capacity < kSmallQueue) {
      return spin_until(options_.spin, done) || wait(done, limit);
    }
    const std::size_t batch = std::min(options_.capacity / 2, kWorthASpin);
    if (spin_until(options_.spin / 2U, [&] { return queue_.free_slots() >= batch || give_up(); })) {
      return true;
    }
    const Clock::time_point soon = Clock::now() + kLongestDelay;
    // No timer is needed until the queue moves, and a worker on this CPU has often emptied it by
    // the time that this thread runs again.
    if (!wait(done, limit)) return false;
    if (!half_free()) {
      plenty_.wait([&] { return half_free() || give_up(); },
                   {.deadline = std::min(soon, limit.deadline.value_or(soon)), .stop = limit.stop});
    }
    return wait(done, limit);
  }

 private:
  static constexpr std::size_t kSmallQueue = 16;
  static constexpr std::size_t kWorthASpin = 64;
  // The most that a submitter is kept from a free slot, should the queue stop moving.
  static constexpr std::chrono::milliseconds kLongestDelay{1};

  bool half_free() const { return queue_.free_slots() >= options_.capacity / 2; }

  const PoolOptions& options_;
  const Queue& queue_;
  Event any_;
  Event plenty_;
};

}  // namespace poolcheck::pool
