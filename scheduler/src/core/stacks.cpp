#include "core/stacks.hpp"

#include <unwind.h>

#include <algorithm>
#include <span>

#include "core/modules.hpp"

namespace poolcheck::scheduler {
namespace {

struct Walk {
  Stack& stack;
  Site site;
};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* argument) {
  auto& walk = *static_cast<Walk*>(argument);
  int interrupted = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (address == 0) return _URC_END_OF_STACK;
  if (address == walk.site) {
    walk.stack.depth = 0;
    walk.site = 0;
  }
  walk.stack.addresses[walk.stack.depth++] = interrupted != 0 ? address : address - 1;
  return walk.stack.depth == walk.stack.addresses.size() ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

void capture_stack(Stack& stack, Site site) {
  const Uncontrolled unwinder_takes_locks;
  stack.depth = 0;
  Walk walk{stack, site};
  _Unwind_Backtrace(add_frame, &walk);
}

std::uint64_t stack_signature(const Stack& stack) {
  const std::span addresses(stack.addresses.data(), stack.depth);
  std::uint64_t signature = 0;
  for (auto at = addresses.begin(); at != addresses.end(); ++at) {
    // Each once and in any order, or a recursion would fail in a new way at every depth.
    if (is_program_code(*at) && std::find(addresses.begin(), at, *at) == at) {
      signature += mix(1, portable_address(*at));
    }
  }
  return signature;
}

}  // namespace poolcheck::scheduler
