// The scheduler's own system calls. They bypass libc, errno and the trap on the program's calls.
#pragma once

#include <sys/syscall.h>

#include <array>
#include <initializer_list>
#include <utility>

namespace poolcheck::scheduler {

using SyscallArguments = std::array<long, 6>;

// The kernel reads this byte on each system call of a thread that has enabled user dispatch.
inline volatile bool trap_system_calls = false;

// Returns the result, or minus the error number.
inline long kernel_call(long number, const SyscallArguments& arguments) {
  const bool trapping = trap_system_calls;
  trap_system_calls = false;
  register long fourth asm("r10") = arguments[3];
  register long fifth asm("r8") = arguments[4];
  register long sixth asm("r9") = arguments[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth), "r"(fifth),
                 "r"(sixth)
               : "rcx", "r11", "memory");
  trap_system_calls = trapping;
  return number;
}

template <class... Arguments>
long kernel(long number, Arguments... arguments) {
  return kernel_call(number, {(long)arguments...});  // Pointers and integers alike.
}

}  // namespace poolcheck::scheduler
