// Instrumentation that has nothing to do costs a call all the same. These erase the calls.
#pragma once

#include "core/state.hpp"

namespace poolcheck::scheduler {

// Replaces the call that returns to `site` with a no-op, if it is a direct call to `callee`.
enum class Patch : bool { lasting, until_undone };
void erase_call(Site site, void* callee, Patch patch);

void restore_erased_calls();

bool make_code_writable(const char* code, std::size_t size);

}  // namespace poolcheck::scheduler
