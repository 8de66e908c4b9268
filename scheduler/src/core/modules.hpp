// The programs and libraries in this process.
#pragma once

#include <cstdint>

namespace poolcheck::scheduler {

void refresh_modules();

// Names a code address in the same way in every process of one build.
std::uint64_t portable_address(std::uintptr_t address);

// False for the C and C++ runtimes, for the scheduler's library and for no code at all.
bool is_program_code(std::uintptr_t address);
bool is_in_executable(std::uintptr_t address);

}  // namespace poolcheck::scheduler
