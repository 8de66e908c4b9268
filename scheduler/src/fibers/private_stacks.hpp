// Many accesses are to frames that no other thread ever sees, and need no race check. So a window
// at the top of each stack starts out private: its owner's accesses are not noted, and its shadow
// holds a mark that no other thread gets past. When one tries, the window shrinks for good and the
// schedule runs again, so no race is lost.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

inline bool is_private(const Thread& self, std::uintptr_t address, std::size_t size) {
  return address - self.private_begin < self.private_size &&
         (size <= 8 || address + size - self.private_begin <= self.private_size);
}

// Gives the thread its slot's window, which lies below `stack_top`.
void open_private_window(Thread& thread, std::uintptr_t stack_top);

// An access has met the mark in this word's shadow. Returns only if the word is the thread's own.
void touch_private_word(const Thread& self, std::uintptr_t word);

// The shadow has been wiped.
void forget_private_windows();

}  // namespace poolcheck::scheduler
