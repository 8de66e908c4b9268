#pragma once

namespace poolcheck::scheduler {

// Null unless the call belongs to a feature that the model leaves out.
const char* uncovered_feature(long number);

// What to tell the user about a system call that the model does not cover. Valid until the next
// call.
const char* describe_system_call(long number);

}  // namespace poolcheck::scheduler
