#include "core/debugger.hpp"

#include "core/kernel.hpp"
#include "core/state.hpp"

std::uint32_t poolcheck_stop_step = 0;

// The debugger's breakpoints go on these two. Their bodies differ, or the linker could merge them.
extern "C" [[gnu::visibility("default"), gnu::noinline]] void poolcheck_at_step() {
  asm volatile("nop");
}
extern "C" [[gnu::visibility("default"), gnu::noinline]] void poolcheck_at_end() {
  asm volatile("nop; nop");
}

namespace poolcheck::scheduler {

void stop_before_step() { poolcheck_at_step(); }

void stop_at_end() {
  poolcheck_at_end();
  for (;;) kernel(SYS_exit_group, 1);
}

}  // namespace poolcheck::scheduler
