// The program's heap. No address is used twice in a schedule, so any use of freed memory is seen,
// and a rewind only has to zero what was handed out.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fibers/layout.hpp"

namespace poolcheck::scheduler {

inline bool is_in_heap(std::uintptr_t address) { return address - kHeapsBegin < kHeapsSpan; }

inline std::uint8_t* freed_mark(std::uintptr_t address) {
  return reinterpret_cast<std::uint8_t*>(kFreedMapBegin + (address - kHeapsBegin) / kGranule);
}

inline bool is_freed(std::uintptr_t address) {
  return is_in_heap(address) && *freed_mark(address) != 0;
}

// Zeroed. Null if no heap could hold it; past a limit, the schedule ends.
void* allocate_block(std::size_t size, std::size_t alignment, std::uintptr_t site);
void free_block(void* block, std::uintptr_t site);
std::size_t size_of_block(const void* block);

// Zeroed pages that do not count as live, for the program's own mmap.
void* allocate_pages(std::size_t size);

// What has been allocated so far becomes part of the snapshot.
void add_heaps_to_snapshot();
void rewind_heaps();

}  // namespace poolcheck::scheduler
