#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/arena.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// A thread's own count of its releases. Ticks go on rising from one schedule to the next.
using Tick = std::uint32_t;

// For each thread, the latest tick known to have happened before. It lives in the arena, so
// copying the object shares the ticks: use assign().
class VectorClock {
 public:
  Tick operator[](ThreadId id) const {
    return id / kLanes < size_ ? blocks_[id / kLanes][id % kLanes] : 0;
  }

  // For a thread's own clock: room for every thread and one more, kept from schedule to schedule.
  // What lies past the clock's size is then no newer than the previous schedule.
  struct alignas(64) Room {
    std::array<Tick, kMaxThreads + 1> ticks;
  };
  void live_in(Room& room) {
    blocks_ = reinterpret_cast<Block*>(room.ticks.data());
    size_ = 0;
    has_room_ = true;
  }
  // Only for a clock that has a room.
  [[nodiscard]] Tick unbounded_at(ThreadId id) const {
    return reinterpret_cast<const Tick*>(blocks_)[id];
  }

  void set(ThreadId id, Tick tick) {
    if (id / kLanes >= size_) grow(id / kLanes + 1);
    blocks_[id / kLanes][id % kLanes] = tick;
  }

  void join(const VectorClock& other) {
    const Block* theirs = other.blocks_;
    const std::uint32_t size = other.size_;  // Copied, since a store to a block might alias them.
    if (size > size_) grow(size);
    Block* ours = blocks_;
    for (std::uint32_t i = 0; i < size; ++i) ours[i] = ours[i] > theirs[i] ? ours[i] : theirs[i];
  }

  void assign(const VectorClock& other) {
    const Block* theirs = other.blocks_;
    const std::uint32_t size = other.size_;
    if (size > size_) grow(size);
    Block* ours = blocks_;
    const std::uint32_t capacity = size_;
    for (std::uint32_t i = 0; i < capacity; ++i) ours[i] = i < size ? theirs[i] : Block{};
  }

 private:
  static constexpr std::uint32_t kLanes = 4;
  using Block [[gnu::vector_size(kLanes * sizeof(Tick)), gnu::may_alias]] = Tick;

  void grow(std::uint32_t size) {
    if (has_room_) {
      size_ = size;
      return;
    }
    if (size != 1) return grow_past_one_block(size);
    blocks_ = reinterpret_cast<Block*>(arena.allocate<Tick>(kLanes));
    *blocks_ = Block{};
    size_ = 1;
  }

  [[gnu::noinline]] void grow_past_one_block(std::uint32_t size) {
    size = std::bit_ceil(size);  // Or adding threads one by one would waste much of the arena.
    auto* blocks = reinterpret_cast<Block*>(arena.allocate<Tick>(size * kLanes));
    for (std::uint32_t i = 0; i < size; ++i) blocks[i] = i < size_ ? blocks_[i] : Block{};
    blocks_ = blocks;
    size_ = size;
  }

  Block* blocks_ = nullptr;
  std::uint32_t size_ = 0;
  bool has_room_ = false;
};

}  // namespace poolcheck::scheduler
