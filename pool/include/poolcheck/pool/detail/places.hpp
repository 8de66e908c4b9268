// Fork-join without shared writes: a worker's queue entries, used again for its later children.
//
// A child that a worker submits is queued as a Ticket, which points to one of that worker's places.
// A parent that waits for the child takes it out of the place and runs it. The ticket stays queued,
// and the worker's next child moves into the place. So recursion needs only as many entries as it
// is deep, and an idle worker that takes the oldest ticket steals the largest piece. Since every
// queued child has an entry, bounds, wake-ups, idleness, purge and cancel need know nothing of
// this.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "poolcheck/pool/detail/task_state.hpp"

namespace poolcheck::pool {

// A child must not move into a place ahead of a task that was queued before it. So any entry other
// than a ticket ends the era, and only tickets of the present era are used again.
class Era {
 public:
  // Before a ticket is pushed.
  std::uint64_t begin() {
    const std::uint64_t era = now();
    return (era & kHasTickets) != 0 ? era : number_.fetch_or(kHasTickets) | kHasTickets;
  }

  // After any other entry has been pushed. One load, unless there are tickets.
  void end() {
    std::uint64_t era = now();
    if ((era & kHasTickets) != 0) number_.compare_exchange_strong(era, era + 1);
  }

  std::uint64_t now() const { return number_.load(); }

 private:
  static constexpr std::uint64_t kHasTickets = 1;
  std::atomic<std::uint64_t> number_{0};
};

//   closed -> occupied <-> vacant    by its worker
//   occupied or vacant -> closed     by whoever takes its ticket from the queue
//
// An occupied place holds the producer's reference to the child.
class Place {
 public:
  bool closed() const { return word_.load() == 0; }
  bool vacant() const { return (word_.load() & ~kTimed) == kVacant; }

  // A ticket that is being timed serves one child only, or it would give the wrong time.
  void open(SharedState& child, bool timed) { word_.store(address(child) | (timed ? kTimed : 0)); }

  bool refill(SharedState& child) {
    std::uintptr_t vacant = kVacant;
    return word_.compare_exchange_strong(vacant, address(child));
  }

  // False if `child` is not here.
  bool vacate(const SharedState& child) {
    std::uintptr_t word = word_.load();
    return (word & ~kTimed) == address(child) &&
           word_.compare_exchange_strong(word, (word & kTimed) | kVacant);
  }

  // Returns the child that was here, if any.
  SharedState* close() {
    return reinterpret_cast<SharedState*>(word_.exchange(0) & ~(kVacant | kTimed));
  }

 private:
  static constexpr std::uintptr_t kVacant = 1;
  static constexpr std::uintptr_t kTimed = 2;
  static_assert(alignof(SharedState) > (kVacant | kTimed));

  static std::uintptr_t address(const SharedState& child) {
    return reinterpret_cast<std::uintptr_t>(&child);
  }

  std::atomic<std::uintptr_t> word_{0};
};

// The body that stands in the queue for a place.
class Ticket {
 public:
  explicit Ticket(Place& place) : place_(&place) {}

  Outcome run(Frame& frame) { return redeem() ? child_.run(frame) : Outcome::spent; }
  Outcome abandon(CancelReason reason) {
    return redeem() ? child_.abandon(reason) : Outcome::spent;
  }
  void salvage() { child_.salvage(); }

 private:
  // Once, since every entry that leaves the queue is either run or abandoned.
  bool redeem() {
    SharedState* const child = place_->close();
    child_.adopt(child);
    return child != nullptr;
  }

  Place* place_;
  Promised child_{nullptr};
};

// One worker's places, in the order of their tickets. Only that worker calls these.
class Places {
 public:
  // Takes the first vacant place that is behind all of this worker's queued children.
  bool refill(SharedState& child, std::uint64_t era) {
    if (era != era_) return false;
    while (top_ < end_) {
      child.set_place(index_of(top_));
      if (at(top_++).refill(child)) return true;
    }
    return false;
  }

  // The place for a new ticket. Null if this worker has too many in the queue.
  Place* next() { return at(end_).closed() ? &at(end_) : nullptr; }

  // Opens next(), whose ticket the queue has accepted.
  void open(SharedState& child, std::uint64_t era, bool timed) {
    if (std::exchange(era_, era) != era) first_ = end_;
    if (end_ - first_ == kCount) ++first_;
    child.set_place(index_of(end_));
    at(end_).open(child, timed);
    top_ = ++end_;
  }

  bool vacate(const SharedState& child) {
    const bool taken = at(child.place()).vacate(child);
    while (top_ > first_ && at(top_ - 1).vacant()) --top_;
    return taken;
  }

 private:
  static constexpr std::size_t kCount = 128;

  static std::uint8_t index_of(std::uint64_t turn) { return turn % kCount; }
  Place& at(std::uint64_t turn) { return places_[index_of(turn)]; }

  // first_ <= top_ <= end_. The places from first_ are of era_, and none from top_ is occupied.
  std::uint64_t era_ = 0;
  std::uint64_t first_ = 0;
  std::uint64_t top_ = 0;
  std::uint64_t end_ = 0;
  std::array<Place, kCount> places_;
};

}  // namespace poolcheck::pool
