// dlopen. A library that a schedule asks for is loaded before the snapshot, once for all schedules.
#pragma once

namespace poolcheck::scheduler {

void load_requested_libraries();

}  // namespace poolcheck::scheduler
