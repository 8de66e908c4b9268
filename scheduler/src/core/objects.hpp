#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// The object at this address, new on its first use in a schedule. It never moves.
Object& object_at(const volatile void* address, ObjectKind kind);

void forget_objects();

}  // namespace poolcheck::scheduler
