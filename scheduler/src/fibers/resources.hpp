// The program's file descriptors and mappings, which the kernel holds and a rewind must put back.
// What a schedule writes to a file stays written.
#pragma once

#include <optional>

#include "core/kernel.hpp"

namespace poolcheck::scheduler {

// For the engine's own use, with a number that the program would not have been given.
long open_out_of_the_way(const char* path);

// Makes the call, having let the kernel write to whatever it needs of the snapshot.
long pass_to_kernel(long number, const SyscallArguments& arguments);

// Nothing if the call is of another kind, or would block.
std::optional<long> descriptor_call(long number, const SyscallArguments& arguments);

long map_for_program(const SyscallArguments& arguments);

// Whether stdio may hold anything that someone will see.
bool has_visible_output();

void rewind_resources(bool show_output);

}  // namespace poolcheck::scheduler
