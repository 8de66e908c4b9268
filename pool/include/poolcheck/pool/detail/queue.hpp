// The pool's queue: the ring where that is enough, and lanes under a mutex where it is not.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <utility>

#include "poolcheck/pool/detail/lanes.hpp"
#include "poolcheck/pool/detail/ring.hpp"
#include "poolcheck/pool/options.hpp"

namespace poolcheck::pool {

// Thread-safe. A change to anything that a const member reads is seq_cst, as Event requires.
// Beside a ring, the lanes hold only what push_over_limit() put there.
class Queue {
 public:
  explicit Queue(const PoolOptions& options)
      : options_(options),
        uses_ring_(ring_suffices(options)),
        ring_(uses_ring_ ? options.capacity : 1),
        lanes_(options) {}

  bool uses_ring() const { return uses_ring_; }

  // Moves from `job` only if it is accepted. Calls `claimed(job, position)`, perhaps under the
  // lock, when that is certain and the job counts as queued, but before anybody can take it.
  template <class Claimed>
  Push push(Job& job, const TaskOptions& task, Claimed claimed) {
    return uses_ring_ ? ring_.push(job, claimed) : push_to_lanes(job, task, true, claimed);
  }

  // Fails only if closed.
  Push push_over_limit(Job& job, const TaskOptions& task) {
    return push_to_lanes(job, task, false, [](Job& /*job*/, std::uint64_t /*position*/) {});
  }

  // Fails if held or empty, and may fail while a push is under way.
  bool take(Job& job) {
    if (!uses_ring_) return take_from_lanes(job, false);
    if (lanes_size_.load() == 0) return ring_.take(job);
    // The two take turns, so that neither starves the other.
    return (popped() % 2 == 0 && ring_.take(job)) || take_from_lanes(job, false) || ring_.take(job);
  }

  // Fails only if empty.
  bool evict(Job& job) { return ring_.evict(job) || take_from_lanes(job, true); }

  // Removes the job that `policy` gives up for `task`. False if that is `task` itself.
  // True with `victim` left empty if there turns out to be room.
  bool evict_for(Overflow policy, const TaskOptions& task, Job& victim) {
    if (uses_ring_) {
      if (has_room(task)) return true;
      if (policy == Overflow::drop_oldest) {
        ring_.evict(victim);
        return true;
      }
      const std::lock_guard lock(mutex_);
      return ring_.evict_lowest(task.priority, victim);
    }
    Lanes::Entries taken;
    {
      const std::lock_guard lock(mutex_);
      if (lanes_.room_for(task) == Push::accepted) return true;
      if (!lanes_.take_victim(policy, task, taken)) return false;
      lanes_size_.store(lanes_.size());
    }
    victim = std::move(taken.front().job);
    return true;
  }

  // The ring's closed bit is the pool's, whichever of the two holds the jobs.
  void close() {
    const std::lock_guard lock(mutex_);
    ring_.close();
  }
  bool closed() const { return ring_.closed(); }

  // While held, take() fails. Calls must not overlap.
  void set_held(bool held) {
    const std::lock_guard lock(mutex_);
    held ? ring_.hold() : ring_.let_go();
    held_.store(held);
  }
  bool held() const { return held_.load(); }

  // In the ring. Never too high at the moment that it reads the tail.
  std::size_t free_slots() const {
    return options_.capacity - std::min(ring_.size(), options_.capacity);
  }

  bool has_room(const TaskOptions& task) const {
    if (uses_ring_) return free_slots() > 0;
    const std::lock_guard lock(mutex_);
    return lanes_.room_for(task) == Push::accepted;
  }

  std::size_t size() const {
    return std::min(ring_.size(), options_.capacity) + lanes_size_.load();
  }
  bool empty() const { return lanes_size_.load() == 0 && (!uses_ring_ || ring_.size() == 0); }
  // A job may be taken, now or as soon as a push that is under way ends.
  bool has_work() const { return !empty() && !held(); }
  // As has_work(), but cheaper to poll, and false while that push is under way.
  bool ready() const {
    return (uses_ring_ && ring_.ready()) || (lanes_size_.load() != 0 && !held());
  }
  // Once true, true for good.
  bool finished() const { return closed() && empty(); }

  std::uint64_t pushed() const { return ring_.pushed() + lanes_pushed_.load(); }
  std::uint64_t popped() const {
    const std::lock_guard lock(mutex_);
    return ring_.popped() + lanes_pushed_.load() - lanes_.size();
  }

  QueueState state() const {
    const std::lock_guard lock(mutex_);
    return {.size = size(),
            .capacity = options_.capacity,
            .bytes = lanes_.bytes(),
            .max_bytes = options_.max_bytes};
  }

 private:
  // A ring is allocated whole, so a vast capacity is better served by lanes.
  static constexpr std::size_t kLargestRing = std::size_t{1} << 20;

  static bool ring_suffices(const PoolOptions& options) {
    return options.capacity <= kLargestRing && options.order == QueueOrder::fifo &&
           options.tenant_quota == 0 && options.max_bytes == kUnbounded &&
           options.when_full != Overflow::drop_lowest && !options.on_full;
  }

  template <class Claimed>
  [[gnu::noinline]] Push push_to_lanes(Job& job, const TaskOptions& task, bool within_limits,
                                       Claimed claimed) {
    Lanes::Entries entry(1);
    Job& queued = entry.front().job = std::move(job);
    Push result = Push::closed;
    {
      const std::lock_guard lock(mutex_);
      if (!closed()) result = within_limits ? lanes_.room_for(task) : Push::accepted;
      if (result == Push::accepted) {
        lanes_.add(entry, task);
        // In this order, so that whoever sees the count rise also sees the job.
        lanes_size_.store(lanes_.size());
        claimed(queued, lanes_pushed_.fetch_add(1));
        return result;
      }
    }
    job = std::move(queued);
    return result;
  }

  bool take_from_lanes(Job& job, bool even_if_held) {
    Lanes::Entries taken;
    {
      const std::lock_guard lock(mutex_);
      if (lanes_.size() == 0 || (held() && !even_if_held)) return false;
      lanes_.take_next(taken);
      lanes_size_.store(lanes_.size());
    }
    job = std::move(taken.front().job);
    return true;
  }

  const PoolOptions& options_;
  const bool uses_ring_;
  Ring ring_;

  // Written under mutex_, and read without it.
  std::atomic<bool> held_{false};
  std::atomic<std::size_t> lanes_size_{0};
  std::atomic<std::uint64_t> lanes_pushed_{0};

  mutable std::mutex mutex_;  // Leaf.
  Lanes lanes_;
};

}  // namespace poolcheck::pool
