#include "fibers/race_detector.hpp"

#include <algorithm>
#include <bit>

#include "core/ending.hpp"
#include "core/mapped.hpp"

namespace poolcheck::scheduler {
namespace {

// Shadow memory is four times the size of what it covers, so only the start of a long range counts.
constexpr std::size_t kLongestRange = 64 << 10;

constinit ReservedVector<std::uintptr_t, kChunkCount> chunks_in_use;
Tick first_tick_before = 0;

[[gnu::noinline]] Cell* new_chunk() {
  auto* chunk = static_cast<Cell*>(reserve(kCellsPerChunk * sizeof(Cell)));
  chunks_in_use.push_back(reinterpret_cast<std::uintptr_t>(chunk));
  return chunk;
}

Cell& cell_of(std::uintptr_t address) {
  Cell*& chunk = chunk_of(address);
  if (chunk == nullptr) [[unlikely]] {
    chunk = new_chunk();
  }
  return cell_in(chunk, address);
}

[[gnu::noinline]] void report(Thread& self, std::uintptr_t word, Record access, Record earlier,
                              AccessKind kind, Site site) {
  const auto shared = static_cast<std::uint8_t>(access.bytes() & earlier.bytes());
  const std::uintptr_t address = word + std::countr_zero(shared);
  const auto size = static_cast<std::size_t>(std::popcount(shared));
  if (earlier.is_free()) end_by_use_after_free(self, address, size, kind, site, "");
  if (self.unchecked_depth == 0)
    found_race(self, {address, size, kind, site, earlier.thread(), earlier.kind()});
}

void check_word(Thread& self, std::uintptr_t word, std::uint8_t bytes, AccessKind kind, Site site) {
  const Record access(self.tick, self.id, bytes, kind);
  Cell& cell = cell_of(word);
  const std::size_t home = home_of(access, self);
  std::size_t best_place = SIZE_MAX;  // With the cost of taking it above the index.
#pragma GCC unroll 4
  for (std::size_t place = 0; place < cell.size(); ++place) {
    // A stale write away from home would bar the quick path.
    const Record record = cell[place] = cell[place].is_stale() ? Record{} : cell[place];
    const bool ordered = record.happened_before(self);
    if (!ordered && access.conflicts_with(record)) report(self, word, access, record, kind, site);
    // An ordered access is less likely to race later than an unordered one, and a read than a
    // write.
    const bool is_redundant = record.is_sibling(access) || (ordered && access.covers(record));
    const std::size_t loss = is_redundant ? 0 : (ordered ? 1 : 3) + (record.writes() ? 1 : 0);
    const std::size_t cost = 4 * loss + (record.is_sibling(access) ? 0 : place == home ? 1 : 2);
    best_place = std::min(best_place, cost * cell.size() + place);
  }
  Record& record = cell[best_place % cell.size()];
  if (self.unchecked_depth == 0) record = record.is_sibling(access) ? record | access : access;
}

}  // namespace

[[gnu::noinline, gnu::flatten]] void check_for_races(Thread& self, std::uintptr_t address,
                                                     std::size_t size, AccessKind kind, Site site) {
  const std::uintptr_t end = address + std::min(size, kLongestRange);
  while (address < end) {
    const std::uintptr_t offset = address % kWord;
    const std::size_t part = std::min(kWord - offset, end - address);
    const bool is_plain = kind == AccessKind::read || kind == AccessKind::write;
    if (self.unchecked_depth != 0 || !is_plain || !try_check_quickly(self, address, part, kind)) {
      check_word(self, address - offset, bytes_of(offset, part), kind, site);
    }
    address += part;
  }
}

void check_and_mark_free(Thread& self, std::uintptr_t address, std::size_t size, Site site) {
  const Record mark = Record::of_free();
  const std::uintptr_t end = address + std::min(size, kLongestRange);
  Cell* next = nullptr;
  for (std::uintptr_t word = address; word < end; word += kWord) {
    const bool starts_chunk = word == address || word % (kCellsPerChunk * kWord) == 0;
    Cell& cell = starts_chunk ? cell_of(word) : *next;
    next = &cell + 1;
    // Much of a block is never touched, and then even the records' union is stale.
    if (!(cell[0] | cell[1] | cell[2] | cell[3]).is_stale()) {
      for (const Record record : cell) {
        if (!record.happened_before(self))
          report(self, word, record, record, AccessKind::free, site);
      }
    }
    cell = {mark, {}, {}, {}};
  }
}

void begin_race_detection() {
  if (shadow_chunks == nullptr)
    shadow_chunks = static_cast<Cell**>(reserve(kChunkCount * sizeof(void*)));
  if (run.first_tick < std::exchange(first_tick_before, run.first_tick)) {
    for (const std::uintptr_t chunk : chunks_in_use)
      wipe(reinterpret_cast<void*>(chunk), kCellsPerChunk * sizeof(Cell));
  }
}

}  // namespace poolcheck::scheduler
