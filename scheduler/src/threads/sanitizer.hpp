#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// ThreadSanitizer numbers threads in order of creation.
void note_sanitizer_thread(const Thread& thread);

}  // namespace poolcheck::scheduler
