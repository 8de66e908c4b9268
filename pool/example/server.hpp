#pragma once

#include "settings.hpp"

namespace task_service {

// Serves until SIGTERM or SIGINT, then refuses new tasks, finishes the old ones and returns.
// A second signal cancels them. Call it before any other thread starts. Throws if it cannot listen.
void serve(const Address& address, const Limits& limits);

}  // namespace task_service
