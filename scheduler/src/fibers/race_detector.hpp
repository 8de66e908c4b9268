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

// Whether the word has had a full check, and holds nothing that might race with the access.
inline bool is_clear_for(const Cell& cell, Record access, const ThreadClock& clock) {
  const auto is_harmless = [&](Record record) {
    return record.is_known_to(clock) || !access.conflicts_with(record);
  };
  return cell[0].tick() != 0 && !cell[0].is_private() && is_harmless(cell[0]) &&
         is_harmless(cell[1]) && is_harmless(cell[2]) && is_harmless(cell[3]);
}

// For a record that the thread knows: takes its place if it adds nothing to this access.
inline bool try_place(Record& place, Record access) {
  const Record merged = access.with_sibling(place);
  if (!merged.covers(place) && !place.is_stale()) return false;
  place = merged;
  return true;
}

inline bool try_places(const Thread& self, Cell& cell, Record access,
                       std::array<std::uint32_t, 4> places) {
#pragma GCC unroll 4
  for (const std::uint32_t place : places) {
    if (cell[place].happened_before(self) && try_place(cell[place], access)) return true;
  }
  return false;
}

// A read or an atomic access, which need not be ordered after others of its sort.
inline bool try_note_shareable(const Thread& self, Cell& cell, Record access, engine::Look look) {
  const ThreadClock& clock = *self.clock;
  const Record rest = cell[1] | cell[2] | cell[3];
  const bool has_rivals = access.is_plain() && access.bytes() == kWholeWord
                              ? rest.writes()
                              : access.conflicts_with(rest);
  if (!cell[0].is_set_and_known_to(clock) || has_rivals) [[unlikely]] {
    if (look == engine::Look::glance || !is_clear_for(cell, access, clock)) return false;
  }
  Record& home = cell[self.read_home];
  if (home.is_known_to(clock)) [[likely]] {
    if (!has_rivals && access.is_plain() && access.bytes() == kWholeWord) {
      home = access;  // It covers any read.
      return true;
    }
    if (try_place(home, access)) [[likely]] {
      return true;
    }
  }
  // A stale record of a far thread is not known, and must not send the access elsewhere.
  if (look == engine::Look::glance || home.is_stale()) return false;
  return try_places(self, cell, access, {3, 2, 1, 0});  // The main thread's home is near.
}

inline bool try_note_write(const Thread& self, Cell& cell, Record access) {
  const ThreadClock& clock = *self.clock;
  if (cell[0].tick() == 0 || !are_all_known(cell, clock)) [[unlikely]] {
    return false;
  }
  if (access.bytes() != kWholeWord) return try_places(self, cell, access, {0, 3, 2, 1});
  reset_cell(cell, access);  // It covers them all.
  return true;
}

// If it succeeds, it does what it would have done had the cell held no stale record.
inline bool try_note(const Thread& self, Cell& cell, Record access, AccessKind kind,
                     engine::Look look) {
  return kind == AccessKind::write ? try_note_write(self, cell, access)
                                   : try_note_shareable(self, cell, access, look);
}

// Handles nearly every access: one within a word that races with nothing and displaces
// nothing that matters. Returns false, having changed nothing, for any other.
inline bool try_check_quickly(const Thread& self, std::uintptr_t address, std::size_t size,
                              AccessKind kind, engine::Look look) {
  Cell* cell = existing_cell(address, size);
  if (cell == nullptr) return false;
  const Record access(self, size == kWord ? kWholeWord : bytes_of(address % kWord, size), kind);
  return try_note(self, *cell, access, kind, look);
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

Cell& cell_of(std::uintptr_t word);

void check_for_races(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                     Site site);

// Checks the block as if it were written, and marks it.
void check_and_mark_free(Thread& self, std::uintptr_t address, std::size_t size, Site site);

void begin_race_detection();

}  // namespace poolcheck::scheduler
