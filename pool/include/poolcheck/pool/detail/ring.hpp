// The bounded first-in, first-out queue that most pools use. It takes no lock.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "poolcheck/pool/detail/job.hpp"
#include "poolcheck/pool/detail/spin.hpp"

namespace poolcheck::pool {

enum class Push : std::uint8_t { accepted, closed, queue_full, bytes_full, tenant_full };

// A position is a lap number in the high bits and a slot's index in the low bits. A thread claims
// a position by advancing tail_ or head_, and then hands the slot on through its stamp.
//
// The top bit of tail_ means closed, so a push checks the state and takes its place in one step.
// The top bit of head_ means held, which does the same for pause and cancel against a take.
// Its next bit means frozen: evict_lowest() is rearranging the jobs, and nobody else may remove
// one.
//
// Both ends are always accessed seq_cst, because sleepers rely on that. Only the stamps are
// weaker: each release store of one pairs with the acquire load by the slot's next user.
class Ring {
 public:
  explicit Ring(std::size_t capacity) : slots_(capacity), lap_(std::bit_ceil(capacity + 1)) {}

  // Moves from `job` only if it is accepted. Calls `claimed(job, position)` when that is certain
  // but nobody can take the job yet, and does not touch the ring once they can.
  template <class Claimed>
  Push push(Job& job, Claimed claimed) {
    std::uint64_t tail = tail_.load();
    for (Backoff backoff; (tail & kFlag) == 0;) {
      Slot& slot = slots_[index_of(tail)];
      const std::uint64_t lap = lap_of(tail);
      if (slot.stamp.load(std::memory_order_acquire) == lap) {
        if (!tail_.compare_exchange_strong(tail, after(tail))) {
          relax_cpu(kGiveWay);
          tail = tail_.load();
          continue;
        }
        if (const std::size_t ahead = index_of(tail) + kPrefetchAhead; ahead < slots_.size()) {
          prefetch_for_writing(slots_[ahead]);
        }
        claimed(job, tail);
        slot.job = std::move(job);
        slot.stamp.store(lap + 1, std::memory_order_release);
        return Push::accepted;
      }
      const std::uint64_t head = head_.load() & ~kFlags;
      if (const std::uint64_t seen = std::exchange(tail, tail_.load()); seen != tail) continue;
      if (head + lap_ == tail) return Push::queue_full;
      backoff.pause();  // There is room, but the slot's last job is still on its way out.
    }
    return Push::closed;
  }

  // Fails if held, if empty, or if the first job is still on its way in.
  bool take(Job& job) { return pop(job, kFlags); }

  // Fails only if empty.
  bool evict(Job& job) {
    for (Backoff backoff; !pop(job, kFrozen); backoff.pause()) {
      if (size() == 0) return false;
    }
    return true;
  }

  // If the ring is full, removes the newest job of the lowest priority, and is false if that is not
  // below `priority`. Calls must not overlap.
  bool evict_lowest(int priority, Job& job) {
    const std::uint64_t head = head_.fetch_or(kFrozen) & ~kFlags;
    bool has_room = (tail_.load() & ~kFlags) != head + lap_;
    if (!has_room && bring_lowest_to(head, priority)) has_room = pop(job, 0);
    head_.fetch_and(~kFrozen);
    return has_room;
  }

  // Whether take() is worth a try. It leaves tail_ alone, so polling does not slow a producer.
  bool ready() const {
    const std::uint64_t head = head_.load();
    return (head & kFlags) == 0 && filled(head);
  }

  void close() { tail_.fetch_or(kFlag); }
  bool closed() const { return (tail_.load() & kFlag) != 0; }
  void hold() { head_.fetch_or(kFlag); }
  void let_go() { head_.fetch_and(~kFlag); }

  std::uint64_t pushed() const { return count_of(tail_.load()); }
  std::uint64_t popped() const { return count_of(head_.load()); }

  // Counts jobs from their claim. Never too low at the moment that it reads the tail.
  std::size_t size() const {
    const std::uint64_t first = popped();
    return pushed() - first;
  }

 private:
  static constexpr std::uint64_t kFlag = std::uint64_t{1} << 63;
  static constexpr std::uint64_t kFrozen = kFlag >> 1;
  static constexpr std::uint64_t kFlags = kFlag | kFrozen;
  // A free slot is in the cache of the worker that emptied it, and a push would wait for it.
  static constexpr std::size_t kPrefetchAhead = 4;

  struct alignas(64) Slot {
    // The lap in which it may next be filled, plus 1 once it is.
    std::atomic<std::uint64_t> stamp{0};
    Job job;
  };
  static_assert(sizeof(Slot) == 64);

  std::size_t index_of(std::uint64_t position) const { return position & (lap_ - 1); }
  std::uint64_t lap_of(std::uint64_t position) const { return position & ~kFlags & ~(lap_ - 1); }

  // Keeps the flags.
  std::uint64_t after(std::uint64_t position) const {
    return index_of(position) + 1 < slots_.size() ? position + 1 : (position | (lap_ - 1)) + 1;
  }

  std::uint64_t count_of(std::uint64_t position) const {
    return (lap_of(position) >> std::countr_zero(lap_)) * slots_.size() + index_of(position);
  }

  Job& job_at(std::uint64_t position) { return slots_[index_of(position)].job; }

  bool filled(std::uint64_t head) const {
    return slots_[index_of(head)].stamp.load(std::memory_order_acquire) == lap_of(head) + 1;
  }

  // Only while frozen and full. The other jobs keep their order.
  bool bring_lowest_to(std::uint64_t head, int below) {
    int lowest = below - 1;
    std::optional<std::uint64_t> victim;
    for (std::uint64_t position = head; position != head + lap_; position = after(position)) {
      for (Backoff backoff; !filled(position);) backoff.pause();
      if (job_at(position).label.priority() > lowest) continue;
      lowest = job_at(position).label.priority();
      victim = position;
    }
    for (std::uint64_t position = head; position != victim.value_or(head);) {
      position = after(position);
      std::swap(job_at(head), job_at(position));
    }
    return victim.has_value();
  }

  bool pop(Job& job, std::uint64_t forbidden) {
    std::uint64_t head = head_.load();
    while ((head & forbidden) == 0) {
      if (!filled(head)) {
        if (const std::uint64_t seen = std::exchange(head, head_.load()); seen == head) break;
      } else if (head_.compare_exchange_strong(head, after(head))) {
        Slot& slot = slots_[index_of(head)];
        job = std::move(slot.job);
        slot.stamp.store(lap_of(head) + lap_, std::memory_order_release);
        return true;
      } else {
        relax_cpu(kGiveWay);
        head = head_.load();
      }
    }
    return false;
  }

  std::vector<Slot> slots_;
  const std::uint64_t lap_;  // A power of two above the capacity.
  alignas(kFalseSharingRange) std::atomic<std::uint64_t> tail_{0};
  alignas(kFalseSharingRange) std::atomic<std::uint64_t> head_{0};
};

}  // namespace poolcheck::pool
