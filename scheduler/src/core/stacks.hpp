#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// The caller's stack, from the frame at `site` outwards, or all of it if no frame is there.
void capture_stack(Stack& stack, Site site);

// A hash of the frames in the program's own code. It takes them all, since any number of the
// innermost may be the standard library's templates.
std::uint64_t stack_signature(const Stack& stack);

}  // namespace poolcheck::scheduler
