// Which of a stack's frames say where a bug is.
#pragma once

#include <string>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// Every call passes through a pool's own mutex class or lock guard, so those tell none apart.
bool only_locks(const Frame& frame);

// By its name, a home-made primitive or the handler of a CHECK macro, which many places call.
bool is_wrapper(const Frame& frame);

// Its function, and which lambda or overload that is.
std::string exact_name(const Frame& frame);
// The same from the innermost frame up to the first that is no wrapper.
std::string exact_name(const CallStack& stack);

// Cuts `shared` down to the callers that `stack` has too, unless there are none.
void keep_shared_callers(CallStack& shared, const CallStack& stack);

}  // namespace poolcheck::stress
