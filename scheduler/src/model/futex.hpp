#pragma once

#include "core/kernel.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// Takes the system call's arguments, and returns its result or minus the error number.
long futex_call(Thread& self, const SyscallArguments& arguments, Site site);

}  // namespace poolcheck::scheduler
