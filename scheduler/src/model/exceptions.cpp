// libstdc++ counts references to an exception with atomics that no instrumentation sees, so the
// last owner's clean-up would seem to race with every earlier reader. It goes unchecked.
#include "core/engine.hpp"
#include "core/interpose.hpp"
#include "core/state.hpp"

#include <cxxabi.h>

// std::__exception_ptr::exception_ptr::_M_release()
POOLCHECK_EXPORT void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void* pointer);
POOLCHECK_EXPORT void __cxa_end_catch();

namespace poolcheck::scheduler {
namespace {

class UncheckedScope {
 public:
  UncheckedScope() {
    if (current != nullptr && current->unchecked_depth++ == 0) engine::suspend_checks(true);
  }
  ~UncheckedScope() {
    if (current != nullptr && --current->unchecked_depth == 0) engine::suspend_checks(false);
  }
  UncheckedScope(const UncheckedScope&) = delete;
  UncheckedScope& operator=(const UncheckedScope&) = delete;
};

}  // namespace

POOLCHECK_EXPORT void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void* pointer) {
  const UncheckedScope unchecked;
  POOLCHECK_REAL(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv)(pointer);
}

POOLCHECK_EXPORT void __cxa_end_catch() {
  const UncheckedScope unchecked;
  POOLCHECK_REAL(__cxa_end_catch)();
}

}  // namespace poolcheck::scheduler
