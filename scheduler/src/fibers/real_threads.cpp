#include "fibers/real_threads.hpp"

#include "core/baton.hpp"
#include "core/ending.hpp"
#include "core/kernel.hpp"
#include "core/signals.hpp"
#include "fibers/fibers.hpp"
#include "fibers/slots.hpp"
#include "fibers/system_calls.hpp"

namespace poolcheck::scheduler {

[[gnu::noinline]] void create_real_thread(Thread& thread) {
  const Uncontrolled calls_libc;
  trap_system_calls = false;
  const Slot slot = start_slot_thread(thread.id, [](ThreadId id) {
    use_alternate_stack();
    install_system_call_trap();
    await_baton(threads[id]);
    enter_fiber(threads[id]);
  });
  trap_system_calls = true;
  give_slot(thread, slot);
}

[[gnu::noinline]] void switch_real_threads(Thread& from, Thread& to) {
  const bool ends = ends_with_its_turn(from);
  pass_baton(to);
  if (ends) kernel(SYS_exit, 0);
  await_baton(from);
  if (run.ended) show_stack_to_inspector(from);
}

}  // namespace poolcheck::scheduler
