#include "fibers/race_detector.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "core/ending.hpp"
#include "core/mapped.hpp"
#include "fibers/layout.hpp"
#include "fibers/private_stacks.hpp"
#include "fibers/records.hpp"

namespace poolcheck::scheduler {
namespace {

// Shadow memory is four times the size of what it covers, so only the start of a long range counts.
constexpr std::size_t kLongestRange = 64 << 10;

constinit ReservedVector<std::uintptr_t, kChunkCount> chunks_in_use;
Tick first_tick_before = 0;

[[gnu::noinline]] std::uintptr_t origin_of_new_chunk(std::uintptr_t word) {
  const auto chunk = reinterpret_cast<std::uintptr_t>(reserve(kCellsPerChunk * sizeof(Cell)));
  chunks_in_use.push_back(chunk);
  return chunk - (word >> kChunkBits) * kCellsPerChunk * sizeof(Cell);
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

// Returns whether there was a race to report.
[[gnu::noinline]] bool report_freed_words(Thread& self, std::uintptr_t word,
                                          std::span<const Cell> cells, Site site) {
  for (const Cell& cell : cells) {
    for (const Record record : cell) {
      if (record.happened_before(self)) continue;
      report(self, word, record, record, AccessKind::free, site);
      return true;
    }
    word += kWord;
  }
  return false;
}

// There is an even number of them.
void check_and_mark_cells(Thread& self, std::uintptr_t word, std::span<Cell> cells, Site site) {
  const ThreadClock& clock = *self.clock;
  const Tick last_stale = run.first_tick - 1;
  const Record mark = Record::of_free();
  bool has_reported = false;
  for (Cell* pair = cells.data(); pair != cells.data() + cells.size(); pair += 2) {
    // Much of a block is never touched.
    if (Records::is_any_live(pair[0], pair[1], last_stale) &&
        !(are_all_known(pair[0], clock) && are_all_known(pair[1], clock))) [[unlikely]] {
      has_reported = has_reported || report_freed_words(self, word + (pair - cells.data()) * kWord,
                                                        {pair, 2}, site);
    }
    // The other records can stay: any later access meets this one first, as a use after free.
    pair[0][0] = pair[1][0] = mark;
  }
}

// One race for the access, however many rivals it has.
[[gnu::noinline]] void report_conflict(Thread& self, std::uintptr_t word, const Cell& cell,
                                       Record access, AccessKind kind, Site site) {
  for (const Record record : cell) {
    if (!record.happened_before(self) && access.conflicts_with(record)) {
      return report(self, word, access, record, kind, site);
    }
  }
}

// Weighs the four records at once.
void check_word(Thread& self, std::uintptr_t word, std::uint8_t bytes, AccessKind kind, Site site) {
  const Record access(self, bytes, kind);
  Cell& cell = cell_of(word);
  if (cell[0].is_private()) [[unlikely]] {
    return touch_private_word(self, word);
  }
  const Records records(cell);
  const Flags unordered = records.are_unknown_to(*self.clock);
  if (any_of(unordered & records.conflict_with(access))) [[unlikely]] {
    report_conflict(self, word, cell, access, kind, site);
  }
  if (self.unchecked_depth != 0) return;
  // Stale records may have barred the quick path. What a cell keeps must not depend on them, or
  // the races that a schedule shows would depend on what the process ran before.
  records.store_without_stale(cell);
  if (cell[0].tick() == 0) cell[0] = Record::of_nothing();
  if (try_note(self, cell, access, kind, engine::Look::closer)) return;
  // An ordered access is less likely to race later than an unordered one, and a read than a write.
  const Flags places = {0, 1, 2, 3};
  const Flags sibling = records.are_siblings_of(access);
  const Flags redundant = sibling | (~unordered & records.are_covered_by(access));
  const Flags loss = ~redundant & (1 + (unordered & 2) + (records.write() & 1));
  const Flags distance = ~sibling & (2 + (places == static_cast<int>(home_of(access, self))));
  const std::size_t place = least_of((loss * 4 + distance) * 4 + places) % 4;
  cell[place] = access.with_sibling(cell[place]);
}

}  // namespace

Cell& cell_of(std::uintptr_t word) {
  word %= kChunkCount << kChunkBits;  // A wild pointer is to fault in the program, not here.
  std::uintptr_t& origin = chunk_origin_of(word);
  if (origin == 0) [[unlikely]] {
    origin = origin_of_new_chunk(word);
  }
  return cell_at(origin, word);
}

[[gnu::flatten]] void check_for_races(Thread& self, std::uintptr_t address, std::size_t size,
                                      AccessKind kind, Site site) {
  const std::uintptr_t end = address + std::min(size, kLongestRange);
  while (address < end) {
    const std::uintptr_t offset = address % kWord;
    const std::size_t part = std::min(kWord - offset, end - address);
    check_word(self, address - offset, bytes_of(offset, part), kind, site);
    address += part;
  }
}

void check_and_mark_free(Thread& self, std::uintptr_t address, std::size_t size, Site site) {
  const std::uintptr_t end = align_up(address + std::min(size, kLongestRange), kGranule);
  while (address < end) {
    const std::uintptr_t end_in_chunk =
        std::min(end, align_up(address + 1, kCellsPerChunk * kWord));
    check_and_mark_cells(self, address, {&cell_of(address), (end_in_chunk - address) / kWord},
                         site);
    address = end_in_chunk;
  }
}

void begin_race_detection() {
  if (run.first_tick < std::exchange(first_tick_before, run.first_tick)) {
    for (const std::uintptr_t chunk : chunks_in_use)
      wipe(reinterpret_cast<void*>(chunk), kCellsPerChunk * sizeof(Cell));
    forget_private_windows();
  }
}

}  // namespace poolcheck::scheduler
