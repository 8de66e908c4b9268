// What the race detector remembers: up to four accesses for each 8 bytes of memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

inline constexpr std::uintptr_t kWord = 8;

// One access to a word. Zero is no access.
class Record {
 public:
  Record() = default;
  Record(Tick tick, ThreadId thread, std::uint8_t bytes, AccessKind kind)
      : bits_(std::uint64_t{tick} << 32 | std::uint64_t{thread} << 16 | flags_of(kind) | bytes) {}

  // No thread ever knows of it, so every later access conflicts with it.
  static Record of_free() { return {run.first_tick, kMaxThreads, 0xff, AccessKind::free}; }
  [[nodiscard]] bool is_free() const { return thread() == kMaxThreads; }

  [[nodiscard]] Tick tick() const { return static_cast<Tick>(bits_ >> 32); }
  [[nodiscard]] ThreadId thread() const { return static_cast<ThreadId>(bits_ >> 16); }
  [[nodiscard]] std::uint8_t bytes() const { return static_cast<std::uint8_t>(bits_); }
  [[nodiscard]] bool writes() const { return (bits_ & kWrites) != 0; }
  [[nodiscard]] bool is_plain() const { return (bits_ & kPlain) != 0; }
  [[nodiscard]] AccessKind kind() const {
    if (is_plain()) return writes() ? AccessKind::write : AccessKind::read;
    return writes() ? AccessKind::atomic_write : AccessKind::atomic_read;
  }

  // From an earlier schedule. Those need no clearing, since all their ticks are in the past.
  [[nodiscard]] bool is_stale() const { return tick() < run.first_tick; }
  [[nodiscard]] bool happened_before(const Thread& self) const {
    return tick() <= std::max(self.clock.unbounded_at(thread()), run.first_tick - 1);
  }
  [[nodiscard]] bool conflicts_with(Record other) const {
    return (bytes() & other.bytes()) != 0 &&
           ((bits_ | other.bits_) & (kWrites | kPlain)) == (kWrites | kPlain);
  }
  // Whatever would conflict with `other` conflicts with this too.
  [[nodiscard]] bool covers(Record other) const { return (other.bits_ & ~bits_ & 0xffff) == 0; }
  // The same but for the bytes: of one thread between two releases, and of one kind.
  [[nodiscard]] bool is_sibling(Record other) const { return (bits_ ^ other.bits_) >> 8 == 0; }
  [[nodiscard]] Record operator|(Record other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  static constexpr std::uint64_t kWrites = 0x100;
  static constexpr std::uint64_t kPlain = 0x200;

  static std::uint64_t flags_of(AccessKind kind) {
    switch (kind) {
      case AccessKind::read: return kPlain;
      case AccessKind::atomic_read: return 0;
      case AccessKind::atomic_write: return kWrites;
      default: return kPlain | kWrites;
    }
  }

  std::uint64_t bits_;
};

// Any record may be anywhere, but each has a home where it goes if it can: a plain write first, and
// any other access in one of the other places, by its thread.
using Cell = std::array<Record, 4>;

inline std::size_t home_of(Record record, const Thread& self) {
  return record.writes() && record.is_plain() ? 0 : self.read_home;
}

inline constexpr int kChunkBits = 24;
inline constexpr std::size_t kChunkCount = std::size_t{1} << (47 - kChunkBits);
inline constexpr std::size_t kCellsPerChunk = (std::size_t{1} << kChunkBits) / kWord;

// By address; each is null until first used.
inline Cell** shadow_chunks = nullptr;

inline Cell*& chunk_of(std::uintptr_t address) {
  return shadow_chunks[(address >> kChunkBits) % kChunkCount];
}
inline Cell& cell_in(Cell* chunk, std::uintptr_t address) {
  return chunk[address / kWord % kCellsPerChunk];
}

inline std::uint8_t bytes_of(std::uintptr_t offset, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1) << offset);
}

}  // namespace poolcheck::scheduler
