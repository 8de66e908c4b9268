#pragma once

namespace poolcheck::scheduler {

// What to tell the user about a system call that the model does not cover. Valid until the next
// call.
const char* describe_system_call(long number);

}  // namespace poolcheck::scheduler
