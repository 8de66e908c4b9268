// The `tsan` engine: real threads that run one at a time, in a new process for each schedule.
#include <cxxabi.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdio>
#include <cstdlib>

#include "core/baton.hpp"
#include "core/choices.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/grain.hpp"
#include "core/interpose.hpp"
#include "core/kernel.hpp"
#include "core/modules.hpp"
#include "core/signals.hpp"
#include "model/threads.hpp"
#include "poolcheck/scheduler/host.hpp"
#include "threads/child.hpp"
#include "threads/sanitizer.hpp"
#include "threads/uncovered_calls.hpp"

extern "C" [[gnu::visibility("default")]] int __interceptor_pthread_create(
    pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*), void* argument);

namespace poolcheck::scheduler {
namespace {

namespace context = boost::context::detail;

ChildState* child_state = nullptr;
context::fcontext_t program_at_checkpoint_context = nullptr;

void note_running() {
  child_state->running_thread = static_cast<pid_t>(kernel(SYS_gettid));
  ++child_state->switches;
}

void note_own_stack(Thread& thread, std::uintptr_t top) {
  thread.stack_begin = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) - kStackSize;
  thread.stack_size = top - thread.stack_begin;
}

void* run_real_thread(void* argument) {
  auto& self = *static_cast<Thread*>(argument);
  await_baton(self);
  note_running();
  note_own_stack(self, self.handle + kPageSize);  // With its thread-local storage.
  use_alternate_stack();
  thread_main(self);
  return nullptr;
}

void enter_host() {
  constexpr std::size_t kHostStack = 8 << 20;
  current = nullptr;
  run.concluded = true;
  std::fflush(nullptr);
  refresh_modules();
  auto* stack_top = static_cast<std::byte*>(reserve(kHostStack)) + kHostStack;
  context::jump_fcontext(context::make_fcontext(stack_top, 0,
                                                [](context::transfer_t program) {
                                                  program_at_checkpoint_context = program.fctx;
                                                  host_main();
                                                }),
                         nullptr);
}

[[noreturn]] void resume_program() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  context::jump_fcontext(program_at_checkpoint_context, nullptr);
  __builtin_unreachable();
}

}  // namespace

const char* obstacle() { return nullptr; }

void engine::start(Thread& main) {
  child_state = static_cast<ChildState*>(reserve(sizeof(ChildState), Sharing::with_children));
  main.handle = pthread_self();
  note_own_stack(main, reinterpret_cast<std::uintptr_t>(environ));
  use_alternate_stack();
  for (const int signal : kCrashSignals) install_handler(signal, on_crash_signal, SA_ONSTACK);
}

void engine::enter_program(void (*continuation)()) {
  scheduler::checkpoint();  // Beside a fork, running the whole program again costs little.
  continuation();
  __builtin_unreachable();
}

void engine::checkpoint() {
  enter_host();
  current = threads.data();
}

void engine::execute(bool show_output) {
  *child_state = {};
  const long parent = kernel(SYS_getpid);
  const pid_t child = fork();
  if (child < 0) die("cannot start a process; is there a limit on them?");
  if (child == 0) {
    kernel(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    if (kernel(SYS_getppid) != parent) die("the worker is gone");
    if (!show_output) {
      const long nowhere = kernel(SYS_open, "/dev/null", O_WRONLY);
      for (const int output : {STDOUT_FILENO, STDERR_FILENO}) kernel(SYS_dup2, nowhere, output);
      kernel(SYS_close, nowhere);
    }
    note_running();
    start_watchdog();
    trap_uncovered_calls();
    resume_program();
  }
  await_child(child, *child_state);
  require_fine_grain();  // What the child learnt of the program died with it.
  run.outcome = child_state->outcome;
  recorder.learnt = child_state->learnt;
  set_decision_count(child_state->decision_count);
}

void engine::execute_for_debugger() {
  start_watchdog();
  resume_program();
}

void engine::create(Thread& thread) {
  // Never really joined, so no handle is used twice.
  const Uncontrolled calls_libc;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  note_sanitizer_thread(thread);
  if (__interceptor_pthread_create(&thread.handle, &attributes, run_real_thread, &thread) != 0) {
    die("cannot create a thread; is there a limit on processes?");
  }
}

void engine::switch_to(Thread& from, Thread& to) {
  if (ends_with_its_turn(from)) {
    current = nullptr;
    return pass_baton(to);
  }
  pass_baton(to);
  await_baton(from);
  note_running();
  if (run.ended) show_stack_to_inspector(from);
}

void engine::retry_with_fine_grain() {
  end_schedule(Ending::limit, "a spin that needs --memory-checks on to judge");
}

void engine::flush_output() { std::fflush(nullptr); }

void engine::conclude() {
  if (!run.past_checkpoint) enter_host();
  current = nullptr;
  fflush_unlocked(stdout);
  child_state->outcome = run.outcome;
  child_state->learnt = recorder.learnt;
  child_state->decision_count = decisions().size();
  child_state->concluded = true;
  for (;;) kernel(SYS_exit_group, 0);
}

// ThreadSanitizer's own would hand it straight to libc.
POOLCHECK_EXPORT int atexit(void (*handler)()) noexcept {
  const auto call = [](void* function) { reinterpret_cast<void (*)()>(function)(); };
  return abi::__cxa_atexit(call, reinterpret_cast<void*>(handler), nullptr);
}

POOLCHECK_EXPORT void _exit(int status) {
  if (current != nullptr) end_by_exit(status & 0xff);
  for (;;) kernel(SYS_exit_group, status);
}

POOLCHECK_EXPORT void _Exit(int status) noexcept { ::_exit(status); }
POOLCHECK_EXPORT void quick_exit(int status) noexcept { ::_exit(status); }

}  // namespace poolcheck::scheduler
