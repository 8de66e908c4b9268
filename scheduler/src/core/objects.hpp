#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// The object at this address, new on its first use in a schedule. It never moves.
Object& object_at(const volatile void* address);
// Where the search for it begins, which nearly always is the object itself.
Object& first_object_for(const volatile void* address);

// Makes every object new again. Those of a like schedule are worth keeping in the table.
enum class Likeness : bool { unlike, like };
void renew_objects(Likeness next_schedule);

}  // namespace poolcheck::scheduler
