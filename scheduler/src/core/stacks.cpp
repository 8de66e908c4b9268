#include "core/stacks.hpp"

#include <unwind.h>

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
  constexpr int kFrames = 3;
  std::uint64_t signature = 0;
  int frames = 0;
  for (const std::uintptr_t address : std::span(stack.addresses.data(), stack.depth)) {
    if (!is_program_code(address)) continue;
    signature = mix(signature, portable_address(address));
    if (++frames == kFrames) break;
  }
  return signature;
}

}  // namespace poolcheck::scheduler
