// From the start of the process to its checkpoint.
#pragma once

namespace poolcheck::scheduler {

// Whether this process was started to be controlled. Usable from the first call to malloc.
bool is_worker_process();

// Takes control of a worker process, once.
void start_control();

}  // namespace poolcheck::scheduler
