// Every system call that the program makes, even inline, is trapped. It is modelled, passed to the
// kernel, or named as unsupported; none can block the process or change it unnoticed.
#pragma once

namespace poolcheck::scheduler {

// False if the kernel cannot do it.
bool install_system_call_trap();

}  // namespace poolcheck::scheduler
