#pragma once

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

  void set(ThreadId id, Tick tick) {
    if (id / kLanes >= size_) grow(id / kLanes + 1);
    blocks_[id / kLanes][id % kLanes] = tick;
  }

  void join(const VectorClock& other) {
    if (other.size_ > size_) grow(other.size_);
    for (std::uint32_t i = 0; i < other.size_; ++i) {
      const Block ours = blocks_[i];
      const Block theirs = other.blocks_[i];
      blocks_[i] = ours > theirs ? ours : theirs;
    }
  }

  void assign(const VectorClock& other) {
    for (std::uint32_t i = 0; i < size_; ++i) blocks_[i] = Block{};
    join(other);
  }

 private:
  static constexpr std::uint32_t kLanes = 4;
  using Block [[gnu::vector_size(kLanes * sizeof(Tick))]] = Tick;

  [[gnu::noinline]] void grow(std::uint32_t size) {
    // Doubling keeps the arena's waste in proportion as threads are added one by one.
    if (size < 2 * size_) size = 2 * size_;
    if (size > kMaxThreads / kLanes) size = kMaxThreads / kLanes;
    auto* blocks = reinterpret_cast<Block*>(arena.allocate<Tick>(size * kLanes));
    for (std::uint32_t i = 0; i < size; ++i) blocks[i] = i < size_ ? blocks_[i] : Block{};
    blocks_ = blocks;
    size_ = size;
  }

  Block* blocks_ = nullptr;
  std::uint32_t size_ = 0;
};

}  // namespace poolcheck::scheduler
