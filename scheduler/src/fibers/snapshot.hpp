// The program's memory at its checkpoint. Pages are write-protected, and saved at their first
// write, so a rewind costs only as much as the pages that schedules change.
#pragma once

#include <cstddef>
#include <cstdint>

namespace poolcheck::scheduler {

// The writable data of every loaded module but this one.
void add_modules_to_snapshot();
// Nothing else that is written may share its pages.
void add_to_snapshot(std::uintptr_t begin, std::size_t size);

// Saves and unprotects the snapshot's pages in this range. Returns whether there were any.
bool allow_writes(std::uintptr_t begin, std::size_t size);

void restore_snapshot();
// Leaves memory as it is, and writable.
void drop_snapshot();

}  // namespace poolcheck::scheduler
