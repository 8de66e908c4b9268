// For each thread, the latest tick known to have happened before. A tick of an earlier schedule
// means that none is known, so nothing here needs clearing between schedules.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#include "core/arena.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// A thread's own count of its releases. Ticks go on rising from one schedule to the next.
using Tick = std::uint32_t;

inline constexpr std::uint32_t kTicksInBlock = 4;
using TickBlock [[gnu::vector_size(kTicksInBlock * sizeof(Tick)), gnu::may_alias]] = Tick;

inline TickBlock latest_of(TickBlock first, TickBlock second) {
  return first > second ? first : second;
}

// Most programs have no more threads than this, and their clocks are handled without a loop.
inline constexpr ThreadId kNearThreads = 2 * kTicksInBlock;

// How many blocks the other threads of this schedule take.
inline constinit std::uint32_t far_block_count = 0;

// What a thread knows. Any entry can be read at once, which every check for a race does.
class alignas(64) ThreadClock {
 public:
  // kMaxThreads is a valid index too.
  Tick operator[](ThreadId id) const { return ticks_[id]; }
  void set(ThreadId id, Tick tick) { ticks_[id] = tick; }

  // Knows all that the near threads did up to `tick`, and nothing later.
  void start_at(Tick tick) {
    blocks()[0] = blocks()[1] = TickBlock{} + tick;
    ticks_[kMaxThreads] = tick;
  }

  void join(const ThreadClock& other) {
    const std::uint32_t count = 2 + far_block_count;
    for (std::uint32_t i = 0; i < count; ++i)
      blocks()[i] = latest_of(blocks()[i], other.blocks()[i]);
  }

  TickBlock* blocks() { return reinterpret_cast<TickBlock*>(ticks_.data()); }
  [[nodiscard]] const TickBlock* blocks() const {
    return reinterpret_cast<const TickBlock*>(ticks_.data());
  }

 private:
  std::array<Tick, kMaxThreads + 1> ticks_{};
};

// What has been released to an object. Its far part lives in the arena, so a copy would share
// that: use assign().
class VectorClock {
 public:
  Tick operator[](ThreadId id) const {
    if (id < kNearThreads) return near_[id];
    const std::uint32_t block = (id - kNearThreads) / kTicksInBlock;
    return block < far_size_ ? far_[block][id % kTicksInBlock] : 0;
  }

  void set(ThreadId id, Tick tick) {
    if (id < kNearThreads) [[likely]] {
      near_[id] = tick;
      return;
    }
    widen();
    far_[(id - kNearThreads) / kTicksInBlock][id % kTicksInBlock] = tick;
  }

  void pass_to(ThreadClock& clock) const {
    join_near(clock.blocks(), near());
    if (far_size_ != 0) [[unlikely]] {
      join_far(clock.blocks() + 2, far_, far_size_);
    }
  }

  void join(const ThreadClock& clock) {
    join_near(near(), clock.blocks());
    if (far_block_count != 0) [[unlikely]] {
      widen();
      join_far(far_, clock.blocks() + 2, far_size_);
    }
  }

  void join(const VectorClock& other) {
    join_near(near(), other.near());
    if (other.far_size_ != 0) [[unlikely]] {
      widen();
      join_far(far_, other.far_, other.far_size_);
    }
  }

  void assign(const ThreadClock& clock) {
    std::memcpy(near(), clock.blocks(), sizeof near_);
    if (far_block_count != 0) [[unlikely]] {
      widen();
      std::memcpy(far_, clock.blocks() + 2, far_size_ * sizeof(TickBlock));
    }
  }

  void assign(const VectorClock& other) {
    clear();
    join(other);
  }

  void clear() {
    near_ = {};
    far_size_ = 0;
  }

 private:
  TickBlock* near() { return reinterpret_cast<TickBlock*>(near_.data()); }
  [[nodiscard]] const TickBlock* near() const {
    return reinterpret_cast<const TickBlock*>(near_.data());
  }

  static void join_near(TickBlock* ours, const TickBlock* theirs) {
    const TickBlock first = latest_of(ours[0], theirs[0]);
    const TickBlock second = latest_of(ours[1], theirs[1]);
    ours[0] = first;
    ours[1] = second;
  }

  [[gnu::noinline]] static void join_far(TickBlock* ours, const TickBlock* theirs,
                                         std::uint32_t count) {
#pragma GCC unroll 4
    for (std::uint32_t i = 0; i < count; ++i) ours[i] = latest_of(ours[i], theirs[i]);
  }

  void widen() {
    if (far_size_ != far_block_count) add_far_blocks();
  }

  [[gnu::noinline]] void add_far_blocks() {
    if (far_block_count > far_capacity_) {
      // Doubling, or adding threads one by one would waste much of the arena.
      far_capacity_ = std::bit_ceil(far_block_count);
      auto* blocks =
          reinterpret_cast<TickBlock*>(arena.allocate<Tick>(far_capacity_ * kTicksInBlock));
      for (std::uint32_t i = 0; i < far_size_; ++i) blocks[i] = far_[i];
      far_ = blocks;
    }
    for (std::uint32_t i = far_size_; i < far_block_count; ++i) far_[i] = TickBlock{};
    far_size_ = far_block_count;
  }

  alignas(TickBlock) std::array<Tick, kNearThreads> near_{};
  TickBlock* far_ = nullptr;
  std::uint32_t far_size_ = 0;
  std::uint32_t far_capacity_ = 0;
};

}  // namespace poolcheck::scheduler
