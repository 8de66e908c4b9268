// Finds data races by happens-before, and uses of freed memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fibers/shadow.hpp"

namespace poolcheck::scheduler {

// Handles nearly every plain access: one within a word that races with nothing and can go to its
// home. Returns false, having changed nothing, for any other. The conditions are added
// up, not branched on, since they depend on the schedule and would be mispredicted.
inline bool try_check_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                              AccessKind kind) {
  Cell* chunk = chunk_of(address);
  const std::uintptr_t offset = address % kWord;
  if (chunk == nullptr || offset + size > kWord) return false;
  Cell& cell = cell_in(chunk, address);
  const Record access(self.tick, self.id, bytes_of(offset, size), kind);
  Record& home = cell[home_of(access, self)];
  const auto count = [](bool obstacle) { return static_cast<int>(obstacle); };
  int obstacles = count(!cell[0].happened_before(self));
  if (access.writes()) {
    for (std::size_t i = 1; i < cell.size(); ++i)
      obstacles |= count(!cell[i].happened_before(self));
  } else {
    obstacles |= count(!home.happened_before(self)) | count((cell[1] | cell[2] | cell[3]).writes());
  }
  Record merged = access;
  if (size != kWord) {
    merged = home.is_sibling(access) ? home | access : access;
    // An ordered read of the neighbouring bytes is let go: a race with it also shows in the
    // schedules where the write comes first.
    if (access.writes()) obstacles |= count(!merged.covers(home)) & count(!home.is_stale());
  }
  if (obstacles != 0) return false;
  if (size == kWord && access.writes()) cell = {};  // It covers them all.
  home = merged;
  return true;
}

// The same for an atomic access, which only a plain one can race with. It takes the place of an
// earlier atomic one that it is ordered after, whatever that one's kind.
inline bool try_check_atomic_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                                     AccessKind kind) {
  Cell* chunk = chunk_of(address);
  const std::uintptr_t offset = address % kWord;
  if (chunk == nullptr || offset + size > kWord) return false;
  Cell& cell = cell_in(chunk, address);
  const Record access(self.tick, self.id, bytes_of(offset, size), kind);
  Record& home = cell[self.read_home];
  int obstacles = static_cast<int>(!home.happened_before(self)) |
                  (static_cast<int>(home.is_plain()) & static_cast<int>(!home.is_stale()));
  for (const Record record : cell) {
    obstacles |=
        static_cast<int>(record.is_plain()) & static_cast<int>(!record.happened_before(self));
  }
  if (obstacles != 0) return false;
  home = home.is_sibling(access) ? home | access : access;
  return true;
}

void check_for_races(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                     Site site);

// Checks the block as if it were written, and marks it.
void check_and_mark_free(Thread& self, std::uintptr_t address, std::size_t size, Site site);

void begin_race_detection();

}  // namespace poolcheck::scheduler
