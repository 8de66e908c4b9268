// The `controlled` engine: every thread is a fiber on the process's one running thread, and the
// process is rewound between schedules.
#include "fibers/fibers.hpp"

#include <sys/auxv.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdio>
#include <cstring>

#include "core/choices.hpp"
#include "core/debugger.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/grain.hpp"
#include "core/kernel.hpp"
#include "core/modules.hpp"
#include "core/plain_access.hpp"
#include "core/signals.hpp"
#include "core/timers.hpp"
#include "fibers/call_patches.hpp"
#include "fibers/file_changes.hpp"
#include "fibers/heap.hpp"
#include "fibers/libraries.hpp"
#include "fibers/private_stacks.hpp"
#include "fibers/race_detector.hpp"
#include "fibers/real_threads.hpp"
#include "fibers/resources.hpp"
#include "fibers/slots.hpp"
#include "fibers/snapshot.hpp"
#include "fibers/system_calls.hpp"
#include "fibers/time_stamps.hpp"
#include "model/threads.hpp"
#include "poolcheck/scheduler/host.hpp"

extern "C" void* __libc_stack_end;

namespace poolcheck::scheduler {
namespace {

using boost::context::detail::fcontext_t;
using boost::context::detail::jump_fcontext;
using boost::context::detail::make_fcontext;
using boost::context::detail::ontop_fcontext;
using boost::context::detail::transfer_t;

struct Fibers {
  fcontext_t host = nullptr;
  fcontext_t abandoned = nullptr;
  void (*program)() = nullptr;

  // The main thread's stack at the checkpoint.
  fcontext_t checkpoint = nullptr;
  std::uintptr_t main_stack_top = 0;
  ReservedVector<std::byte, std::size_t{1} << 30> saved_stack;

  bool has_snapshot = false;
  bool must_prepare = true;
  ThreadId wanted_slots = 8;
  const char* obstacle = nullptr;
};
constinit Fibers fibers;

// Whoever is jumped to learns where the jumper stopped, and is told where to keep that.
void file_away(transfer_t transfer) { *static_cast<fcontext_t*>(transfer.data) = transfer.fctx; }
void jump(fcontext_t& from, fcontext_t to) { file_away(jump_fcontext(to, &from)); }

// Runs on the stack that is switched to, and returns into it. So a switch can be a turn's last
// call, and leaves the processor's return predictions in step.
transfer_t arrive_in_thread(transfer_t transfer) {
  file_away(transfer);
  if (!run.ended) [[likely]] {
    return transfer;
  }
  show_stack_to_inspector(*run.running);
  return {};
}

void switch_fiber(fcontext_t& from, Thread& to) {
  run.running = &to;
  run.switched_at = run.steps;
  use_thread_storage(to.handle);
  ontop_fcontext(to.context, &from, arrive_in_thread);
}

fcontext_t make_fiber(std::uintptr_t stack_top, void (*body)(transfer_t)) {
  return make_fcontext(reinterpret_cast<void*>(stack_top), 0, body);
}

void run_program(transfer_t /*unused*/) { fibers.program(); }
[[gnu::flatten]] void run_starting_thread(transfer_t /*unused*/) { thread_main(*run.running); }
void run_host(transfer_t transfer) {
  file_away(transfer);
  host_main();
}

void jump_to_host(fcontext_t& from) {
  trap_system_calls = false;
  if (run.running != threads.data()) use_thread_storage(threads[0].handle);
  current = nullptr;
  run.concluded = true;
  set_accesses_routine(false);
  if (fibers.host == nullptr) {
    constexpr std::size_t kHostStack = 64 << 20;
    refresh_modules();
    fibers.host =
        make_fiber(reinterpret_cast<std::uintptr_t>(reserve(kHostStack)) + kHostStack, run_host);
  }
  jump(from, fibers.host);
}

void on_segmentation_fault(int signal, siginfo_t* info, void* context) {
  const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
  if (info->si_code == SEGV_ACCERR && allow_writes(address, 1)) return;
  if (info->si_code == SI_KERNEL &&
      emulate_time_stamp(static_cast<ucontext_t*>(context)->uc_mcontext.gregs)) {
    return;
  }
  on_crash_signal(signal, info, context);
}

void rewind_process(bool show_output) {
  rewind_resources(show_output);
  rewind_heaps();
  restore_snapshot();
  fresh_slot(0);
  std::memcpy(fibers.checkpoint, fibers.saved_stack.begin(), fibers.saved_stack.size());
}

[[gnu::noinline]] void take_snapshot() {
  if (fibers.has_snapshot) {
    rewind_process(false);
    for (ThreadId id = 1; id < prepared_slots(); ++id) fresh_slot(id);
    drop_snapshot();
  } else {
    const auto* stack = static_cast<std::byte*>(fibers.checkpoint);
    fibers.saved_stack.resize(fibers.main_stack_top - reinterpret_cast<std::uintptr_t>(stack));
    std::memcpy(fibers.saved_stack.begin(), stack, fibers.saved_stack.size());
    start_watchdog();
  }
  load_requested_libraries();
  prepare_slots(fibers.wanted_slots);
  refresh_modules();
  save_thread_storage();
  add_heaps_to_snapshot();
  add_modules_to_snapshot();
  fibers.has_snapshot = true;
  fibers.must_prepare = false;
}

}  // namespace

[[gnu::noinline]] void prepare_and_retry() {
  fibers.must_prepare = true;
  run.must_run_again = true;
  engine::conclude();
}

void engine::retry_with_fine_grain() {
  forbid_coarse_grain();
  prepare_and_retry();
}

const char* obstacle() { return fibers.obstacle; }

void engine::start(Thread& main) {
  constexpr unsigned long kHasFsBaseInstructions = 2;
  adopt_main_slot();
  main.handle = pthread_self();
  fibers.main_stack_top = reinterpret_cast<std::uintptr_t>(__libc_stack_end);
  use_alternate_stack();
  for (const int signal : kCrashSignals) install_handler(signal, on_crash_signal, SA_ONSTACK);
  install_handler(SIGSEGV, on_segmentation_fault, SA_ONSTACK);
  trap_time_stamps();
  if ((getauxval(AT_HWCAP2) & kHasFsBaseInstructions) == 0) {
    fibers.obstacle =
        "the processor or kernel does not let programs set the FS base (Linux 5.9 does)";
  }
  if (!install_system_call_trap()) {
    fibers.obstacle = "the kernel has no system call user dispatch (Linux 5.11 has)";
  }
  trap_system_calls = true;
}

void engine::enter_program(void (*continuation)()) {
  fibers.program = continuation;
  // If a library's constructor has started a thread, the stack in use is already in the snapshot.
  if (!run.past_checkpoint) {
    current->stack_begin = stack_begin_of(0);
    current->stack_size = kStackSize;
    fibers.main_stack_top = stack_begin_of(0) + kStackSize;
    jump(fibers.abandoned, make_fiber(fibers.main_stack_top, run_program));
  }
  continuation();
  __builtin_unreachable();
}

void engine::checkpoint() {
  std::fflush(nullptr);  // Or every schedule would write it again.
  jump_to_host(fibers.checkpoint);
  current = threads.data();
}

void engine::execute(bool show_output) {
  if (fibers.must_prepare) take_snapshot();
  rewind_process(show_output);
  if (watches_plain_accesses()) restore_erased_calls();
  begin_race_detection();
  if (threads[0].stack_size != 0) open_private_window(threads[0], fibers.main_stack_top);
  set_accesses_routine(run.rules.memory_checks && !show_output);
  if (show_output) std::setvbuf(stdout, nullptr, _IOLBF, 0);
  trap_system_calls = true;
  jump(fibers.host, fibers.checkpoint);
  if (show_output && !run.must_run_again) fflush_unlocked(stdout);
  end_changing_files();
}

void engine::execute_for_debugger() {
  start_watchdog();
  begin_race_detection();
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  add_heaps_to_snapshot();  // For the addresses of what is allocated next.
  drop_snapshot();
  trap_system_calls = true;
  jump(fibers.host, fibers.checkpoint);
  __builtin_unreachable();
}

void give_slot(Thread& thread, const Slot& slot) {
  thread.handle = slot.handle;
  thread.stack_begin = stack_begin_of(thread.id);
  thread.stack_size = kStackSize;
  thread.context = make_fiber(slot.stack_top, run_starting_thread);
}

void enter_fiber(Thread& thread) { switch_fiber(fibers.abandoned, thread); }

void engine::create(Thread& thread) {
  if (is_debugging) return create_real_thread(thread);
  if (thread.id >= prepared_slots()) {
    fibers.wanted_slots = std::min<ThreadId>(kMaxThreads, 4 * prepared_slots());
    prepare_and_retry();
  }
  const Slot slot = fresh_slot(thread.id);
  give_slot(thread, slot);
  open_private_window(thread, slot.stack_top);
}

void engine::switch_to(Thread& from, Thread& to) {
  if (is_debugging) [[unlikely]] {
    return switch_real_threads(from, to);
  }
  switch_fiber(from.context, to);
}

void engine::flush_output() {
  if (has_visible_output()) std::fflush(nullptr);
}

void engine::conclude() {
  if (!run.past_checkpoint) fflush_unlocked(stdout);
  jump_to_host(fibers.abandoned);
  __builtin_unreachable();
}

}  // namespace poolcheck::scheduler
