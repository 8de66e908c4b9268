// The scheduler's own system calls. They bypass libc, errno and the trap on the program's calls.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <cstddef>

// The only instructions whose system calls are never trapped.
extern "C" {
[[gnu::visibility("hidden")]] long poolcheck_system_call(long number, const long* arguments);
[[gnu::visibility("hidden")]] void poolcheck_restore_rt();  // Returns from a signal handler.
[[gnu::visibility("hidden")]] void poolcheck_untrapped_end();
}

namespace poolcheck::scheduler {

using SyscallArguments = std::array<long, 6>;

// The kernel reads this byte on each system call of a thread that has enabled user dispatch.
inline volatile bool trap_system_calls = false;

// Returns the result, or minus the error number.
inline long kernel_call(long number, const SyscallArguments& arguments) {
  return poolcheck_system_call(number, arguments.data());
}

template <class... Arguments>
long kernel(long number, Arguments... arguments) {
  return kernel_call(number, {(long)arguments...});  // Pointers and integers alike.
}

}  // namespace poolcheck::scheduler
