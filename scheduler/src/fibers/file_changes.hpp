// No rewind undoes a change to a file. So a schedule repeats all of a program's changes, as running
// the program again would, and not only those that come after its first thread.
#pragma once

#include "core/kernel.hpp"

namespace poolcheck::scheduler {

bool changes_files(long number, const SyscallArguments& arguments);

// Takes the checkpoint, if that is still to come, and keeps other workers of the same search from
// changing files until the schedule ends.
void begin_changing_files();
void end_changing_files();

}  // namespace poolcheck::scheduler
