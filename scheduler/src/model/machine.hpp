// The machine that the program sees: the same on every run and on every host.
#pragma once

#include <optional>

#include "core/kernel.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// Performs the system call if the model covers it. The result is as the kernel's would be.
std::optional<long> modelled_system_call(Thread& self, long number,
                                         const SyscallArguments& arguments, Site site);

}  // namespace poolcheck::scheduler
