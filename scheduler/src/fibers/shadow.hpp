// What the race detector remembers: up to four accesses for each 8 bytes of memory.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "core/state.hpp"

namespace poolcheck::scheduler {

inline constexpr std::uintptr_t kWord = 8;
inline constexpr std::uint8_t kWholeWord = 0xff;

// One access to a word. Zero is no access.
class Record {
 public:
  static constexpr int kWriting = 0x100;
  static constexpr int kPlain = 0x200;

  Record() = default;
  Record(const Thread& thread, std::uint8_t bytes, AccessKind kind)
      : bits_(thread.epoch | bits_of(kind) | bytes) {}

  // No thread ever knows of it, so every later access conflicts with it.
  static Record of_free() {
    Record mark;
    mark.bits_ =
        std::uint64_t{run.first_tick} << 32 | kMaxThreads << 16 | kWriting | kPlain | kWholeWord;
    return mark;
  }
  // Nor of this, in any schedule. See private_stacks.hpp.
  static Record of_private_word() {
    Record mark;
    mark.bits_ = std::uint64_t{~Tick{}} << 32;
    return mark;
  }
  // No access either, but unlike zero it says that the word has been looked at. See Cell.
  static Record of_nothing() {
    Record mark;
    mark.bits_ = std::uint64_t{kTickBeforeAll} << 32;
    return mark;
  }
  [[nodiscard]] bool is_private() const { return tick() == ~Tick{}; }
  [[nodiscard]] bool is_free() const { return thread() == kMaxThreads; }

  // Each is one load of its own, which is cheaper than taking the whole apart.
  [[nodiscard]] Tick tick() const { return part<Tick>(4); }
  [[nodiscard]] ThreadId thread() const { return part<ThreadId>(2); }
  // All but the tick.
  [[nodiscard]] int details() const { return part<int>(0); }
  [[nodiscard]] std::uint8_t bytes() const { return static_cast<std::uint8_t>(bits_); }
  [[nodiscard]] bool writes() const { return (bits_ & kWriting) != 0; }
  [[nodiscard]] bool is_plain() const { return (bits_ & kPlain) != 0; }
  [[nodiscard]] AccessKind kind() const {
    if (is_plain()) return writes() ? AccessKind::write : AccessKind::read;
    return writes() ? AccessKind::atomic_write : AccessKind::atomic_read;
  }

  // From an earlier schedule. Those need no clearing, since all their ticks are in the past.
  [[nodiscard]] bool is_stale() const { return tick() < run.first_tick; }
  // A clock knows of what the near threads did in earlier schedules, but maybe not the others.
  [[nodiscard]] bool is_known_to(const ThreadClock& clock) const {
    return tick() <= clock[thread()];
  }
  [[nodiscard]] bool is_set_and_known_to(const ThreadClock& clock) const {
    return tick() - 1 < clock[thread()];
  }
  [[nodiscard]] bool happened_before(const Thread& self) const {
    return tick() <= std::max((*self.clock)[thread()], run.first_tick - 1);
  }
  [[nodiscard]] bool conflicts_with(Record other) const {
    return (bytes() & other.bytes()) != 0 &&
           ((bits_ | other.bits_) & (kWriting | kPlain)) == (kWriting | kPlain);
  }
  // Whatever would conflict with `other` conflicts with this too.
  [[nodiscard]] bool covers(Record other) const { return (other.bits_ & ~bits_ & 0xffff) == 0; }
  // The same but for the bytes: of one thread between two releases, and of one kind.
  [[nodiscard]] bool is_sibling(Record other) const { return (bits_ ^ other.bits_) >> 8 == 0; }
  [[nodiscard]] Record with_sibling(Record other) const {
    other.bits_ = bits_ | (is_sibling(other) ? other.bits_ : 0);
    return other;
  }
  [[nodiscard]] Record operator|(Record other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  template <class Part>
  [[nodiscard]] Part part(std::size_t offset) const {
    Part value;
    std::memcpy(&value, reinterpret_cast<const std::byte*>(&bits_) + offset, sizeof value);
    return value;
  }

  static std::uint64_t bits_of(AccessKind kind) {
    switch (kind) {
      case AccessKind::read: return kPlain;
      case AccessKind::atomic_read: return 0;
      case AccessKind::atomic_write: return kWriting;
      default: return kPlain | kWriting;
    }
  }

  std::uint64_t bits_;
};

// Any record may be anywhere, but each has a home where it goes if it can: a plain write first, and
// any other access in one of the other places, by its thread. The first is zero only until the word
// gets a full check: what was freed before the checkpoint has no mark here, so never gets past
// that.
using Cell = std::array<Record, 4>;

// Leaves `first` as its only record, in two stores.
inline void reset_cell(Cell& cell, Record first) {
  using Half [[gnu::vector_size(2 * sizeof(Record)), gnu::may_alias]] = std::uint64_t;
  auto* halves = reinterpret_cast<Half*>(cell.data());
  halves[0] = Half{std::bit_cast<std::uint64_t>(first), 0};
  halves[1] = Half{};
}

inline std::size_t home_of(Record record, const Thread& self) {
  return record.writes() && record.is_plain() ? 0 : self.read_home;
}

inline constexpr int kChunkBits = 24;
inline constexpr std::size_t kChunkCount = std::size_t{1} << (47 - kChunkBits);
inline constexpr std::size_t kCellsPerChunk = (std::size_t{1} << kChunkBits) / kWord;

// By address: where the chunk's cell for address 0 would be, or 0 until the chunk is first used.
inline constinit std::array<std::uintptr_t, kChunkCount> chunk_origins{};

inline std::uintptr_t& chunk_origin_of(std::uintptr_t address) {
  return chunk_origins[(address >> kChunkBits) % kChunkCount];
}
inline Cell& cell_at(std::uintptr_t origin, std::uintptr_t word) {
  return *reinterpret_cast<Cell*>(origin + word * (sizeof(Cell) / kWord));
}

inline std::uint8_t bytes_of(std::uintptr_t offset, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1) << offset);
}

}  // namespace poolcheck::scheduler
