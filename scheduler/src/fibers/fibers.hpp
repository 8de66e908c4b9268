#pragma once

namespace poolcheck::scheduler {

// Abandons the schedule, takes a new snapshot with what it asked for, and runs it again.
[[noreturn]] void prepare_and_retry();

}  // namespace poolcheck::scheduler
