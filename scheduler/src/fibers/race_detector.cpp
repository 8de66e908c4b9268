#include "fibers/race_detector.hpp"

#include <algorithm>
#include <bit>

#include "core/ending.hpp"
#include "core/mapped.hpp"

namespace poolcheck::scheduler {
namespace {

// One access to a word. The tick is on top, so that one comparison tells if a record is stale.
class Record {
 public:
  Record() = default;
  Record(const Thread& thread, std::uint8_t bytes, AccessKind kind)
      : bits_(std::uint64_t{thread.tick} << 32 | std::uint64_t{thread.id} << 16 | flags_of(kind) |
              bytes) {}

  [[nodiscard]] Tick tick() const { return static_cast<Tick>(bits_ >> 32); }
  [[nodiscard]] ThreadId thread() const { return static_cast<ThreadId>(bits_ >> 16); }
  [[nodiscard]] std::uint8_t bytes() const { return static_cast<std::uint8_t>(bits_); }
  [[nodiscard]] AccessKind kind() const {
    if ((bits_ & kPlain) != 0) return (bits_ & kWrites) != 0 ? AccessKind::write : AccessKind::read;
    return (bits_ & kWrites) != 0 ? AccessKind::atomic_write : AccessKind::atomic_read;
  }

  [[nodiscard]] bool conflicts_with(Record other) const {
    return (bytes() & other.bytes()) != 0 &&
           ((bits_ | other.bits_) & (kWrites | kPlain)) == (kWrites | kPlain);
  }
  // Whatever would conflict with `other` conflicts with this too.
  [[nodiscard]] bool covers(Record other) const { return (other.bits_ & ~bits_ & 0xffff) == 0; }
  // Of one thread between two releases, and so ordered alike against everything else.
  [[nodiscard]] bool is_contemporary(Record other) const {
    return (bits_ ^ other.bits_) >> 16 == 0;
  }
  [[nodiscard]] bool is_same_kind(Record other) const { return (bits_ ^ other.bits_) >> 8 == 0; }
  void add_bytes(Record other) { bits_ |= other.bytes(); }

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

// Invariant: the records of this schedule come first.
using Cell = std::array<Record, 4>;

constexpr std::uintptr_t kWord = 8;
constexpr int kChunkBits = 24;
constexpr std::size_t kChunkCount = std::size_t{1} << (47 - kChunkBits);
constexpr std::size_t kCellsPerChunk = (std::size_t{1} << kChunkBits) / kWord;

struct Shadow {
  Cell** chunks = nullptr;  // By address; null until first used.
  ReservedVector<std::uintptr_t, kChunkCount> in_use;
  Tick first_tick = 0;
};
constinit Shadow shadow;

[[gnu::noinline]] Cell* new_chunk() {
  auto* chunk = static_cast<Cell*>(reserve(kCellsPerChunk * sizeof(Cell)));
  shadow.in_use.push_back(reinterpret_cast<std::uintptr_t>(chunk));
  return chunk;
}

Cell& cell_of(std::uintptr_t address) {
  Cell*& chunk = shadow.chunks[(address >> kChunkBits) % kChunkCount];
  if (chunk == nullptr) [[unlikely]] {
    chunk = new_chunk();
  }
  return chunk[address / kWord % kCellsPerChunk];
}

bool is_stale(Record record) { return record.tick() < run.first_tick; }
bool happened_before(Record record, const Thread& self) {
  return record.tick() <= self.clock[record.thread()];
}

[[gnu::noinline]] void report(Thread& self, std::uintptr_t word, Record access, Record earlier,
                              AccessKind kind, Site site) {
  const auto shared = static_cast<std::uint8_t>(access.bytes() & earlier.bytes());
  found_race(
      self, {word + std::countr_zero(shared), static_cast<std::size_t>(std::popcount(shared)), kind,
             site, earlier.thread(), earlier.kind()});
}

[[gnu::noinline]] void evict_for(Cell& cell, Record access, const Thread& self) {
  // An access that is already ordered before this one is the least likely to race later.
  auto* victim = std::find_if(cell.begin() + 1, cell.end(),
                              [&](Record record) { return happened_before(record, self); });
  *(victim != cell.end() ? victim : &cell[1 + run.steps % 3]) = access;
}

[[gnu::always_inline]] inline void check_word(Thread& self, std::uintptr_t word, std::uint8_t bytes,
                                              AccessKind kind, Site site) {
  const Record access(self, bytes, kind);
  Cell& cell = cell_of(word);
  bool recorded = false;
  for (Record& record : cell) {
    if (is_stale(record)) {
      if (!recorded) record = access;
      return;
    }
    if (record.is_contemporary(access)) {
      if (record.covers(access)) return;
      if (!recorded && record.is_same_kind(access)) {
        record.add_bytes(access);
        recorded = true;
      }
    }
    if (!happened_before(record, self)) {
      if (access.conflicts_with(record)) [[unlikely]] {
        report(self, word, access, record, kind, site);
      }
    } else if (!recorded && access.covers(record)) {
      record = access;
      recorded = true;
    }
  }
  if (!recorded) evict_for(cell, access, self);
}

std::uint8_t bytes_of(std::uintptr_t offset, std::size_t size) {
  return static_cast<std::uint8_t>(((1U << size) - 1) << offset);
}

[[gnu::noinline]] void check_range(Thread& self, std::uintptr_t address, std::size_t size,
                                   AccessKind kind, Site site) {
  // Shadow memory is four times the size of what it covers.
  constexpr std::size_t kLongestRange = 64 << 10;
  const std::uintptr_t end = address + std::min(size, kLongestRange);
  while (address < end) {
    const std::uintptr_t offset = address % kWord;
    const std::size_t part = std::min(kWord - offset, end - address);
    check_word(self, address - offset, bytes_of(offset, part), kind, site);
    address += part;
  }
}

}  // namespace

void check_for_races(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                     Site site) {
  const std::uintptr_t offset = address % kWord;
  if (offset + size <= kWord) [[likely]] {
    check_word(self, address - offset, bytes_of(offset, size), kind, site);
  } else {
    check_range(self, address, size, kind, site);
  }
}

void check_free_for_races(Thread& self, std::uintptr_t address, std::size_t size, Site site) {
  for (std::uintptr_t word = address; word < address + size; word += kWord) {
    for (const Record record : cell_of(word)) {
      if (is_stale(record)) break;
      if (!happened_before(record, self)) [[unlikely]] {
        return report(self, word, record, record, AccessKind::free, site);
      }
    }
  }
}

void begin_race_detection() {
  if (shadow.chunks == nullptr) {
    shadow.chunks = static_cast<Cell**>(reserve(kChunkCount * sizeof(void*)));
  }
  if (run.first_tick < shadow.first_tick) {
    for (const std::uintptr_t chunk : shadow.in_use) {
      wipe(reinterpret_cast<void*>(chunk), kCellsPerChunk * sizeof(Cell));
    }
  }
  shadow.first_tick = run.first_tick;
}

}  // namespace poolcheck::scheduler
