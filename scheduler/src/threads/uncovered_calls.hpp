#pragma once

namespace poolcheck::scheduler {

// From now on, a system call of a feature that the model leaves out ends the schedule.
void trap_uncovered_calls();

}  // namespace poolcheck::scheduler
