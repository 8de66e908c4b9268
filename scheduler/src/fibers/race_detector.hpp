// Finds data races by happens-before, and uses of freed memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/engine.hpp"
#include "fibers/shadow.hpp"

namespace poolcheck::scheduler {

// The cell of an access within one word, if it has one yet.
inline Cell* existing_cell(std::uintptr_t address, std::size_t size) {
  const std::uintptr_t origin = chunk_origin_of(address);
  const std::uintptr_t offset = address % kWord;
  if (origin == 0 || (size == kWord ? offset != 0 : offset + size > kWord)) [[unlikely]] {
    return nullptr;
  }
  Cell* cell = &cell_at(origin, size == kWord ? address : address - offset);
  if (cell == nullptr) __builtin_unreachable();
  return cell;
}

inline bool are_all_known(const Cell& cell, const ThreadClock& clock) {
  return cell[0].is_known_to(clock) && cell[1].is_known_to(clock) && cell[2].is_known_to(clock) &&
         cell[3].is_known_to(clock);
}

// For a cell that is all known to the thread: takes a place whose record adds nothing to this one.
// Away from the first place, it starts at the far end, since the main thread's home is near.
inline bool try_any_place(Cell& cell, Record access) {
#pragma GCC unroll 4
  for (const std::size_t place : {0, 3, 2, 1}) {
    const Record merged = access.with_sibling(cell[place]);
    if (merged.covers(cell[place].unless_stale())) [[likely]] {
      cell[place] = merged;
      return true;
    }
  }
  return false;
}

inline bool try_note_read(const Thread& self, Cell& cell, Record access, engine::Look look) {
  Record& home = cell[self.read_home];
  if (!cell[0].is_known_to(*self.clock) || !home.is_known_to(*self.clock)) [[unlikely]] {
    return false;
  }
  if ((cell[1] | cell[2] | cell[3]).writes()) [[unlikely]] {
    if (look == engine::Look::glance || !are_all_known(cell, *self.clock)) return false;
    if (home.unless_stale().writes()) return try_any_place(cell, access);
  }
  // An ordered read of the neighbouring bytes is let go: a race with it also shows in the
  // schedules where the write comes first.
  home = access.bytes() == kWholeWord ? access : access.with_sibling(home);
  return true;
}

inline bool try_note_write(const Thread& self, Cell& cell, Record access) {
  if (!are_all_known(cell, *self.clock)) [[unlikely]] {
    return false;
  }
  if (access.bytes() != kWholeWord) return try_any_place(cell, access);
  reset_cell(cell, access);  // It covers them all.
  return true;
}

// Handles nearly every plain access: one within a word that races with nothing and displaces
// nothing that matters. Returns false, having changed nothing, for any other.
inline bool try_check_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                              AccessKind kind, engine::Look look) {
  Cell* cell = existing_cell(address, size);
  if (cell == nullptr) return false;
  const Record access(self, size == kWord ? kWholeWord : bytes_of(address % kWord, size), kind);
  return kind == AccessKind::write ? try_note_write(self, *cell, access)
                                   : try_note_read(self, *cell, access, look);
}

// The same for a short run of whole words, some of which may have been noted when it gives up.
inline bool try_check_words_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                                    AccessKind kind, engine::Look look) {
  constexpr std::size_t kLongestRun = 256;
  if (size % kWord != 0 || size > kLongestRun) return false;
  for (std::size_t offset = 0; offset < size; offset += kWord) {
    if (!try_check_quickly(self, address + offset, kWord, kind, look)) return false;
  }
  return true;
}

// The same for an atomic access, which only a plain one can race with. It takes the place of an
// earlier atomic one that it is ordered after, whatever that one's kind.
inline bool try_check_atomic_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                                     AccessKind kind) {
  Cell* found = existing_cell(address, size);
  if (found == nullptr) return false;
  Cell& cell = *found;
  Record& home = cell[self.read_home];
  if (!cell[0].is_known_to(*self.clock) || !home.is_known_to(*self.clock)) return false;
  const Record access(self, bytes_of(address % kWord, size), kind);
  if ((cell[1] | cell[2] | cell[3]).is_plain()) {
    if (!are_all_known(cell, *self.clock)) return false;
    if (home.unless_stale().is_plain()) return try_any_place(cell, access);
  }
  home = access.with_sibling(home);
  return true;
}

Cell& cell_of(std::uintptr_t word);

void check_for_races(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                     Site site);

// Checks the block as if it were written, and marks it.
void check_and_mark_free(Thread& self, std::uintptr_t address, std::size_t size, Site site);

void begin_race_detection();

}  // namespace poolcheck::scheduler
