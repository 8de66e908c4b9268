// host.hpp by forking: the parent stays at the checkpoint, and each child returns from it.
#include "poolcheck/scheduler/host.hpp"

#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "native/run_state.hpp"
#include "native/watchdog.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "poolcheck/stress/files.hpp"
#include "worker/memory_use.hpp"

namespace poolcheck::stress::native {
namespace {

using scheduler::Ending;

sigjmp_buf at_checkpoint;

template <typename T>
T* map_shared() {
  void* memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) std::abort();
  return static_cast<T*>(memory);
}

sigset_t child_signal() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  return signals;
}

[[noreturn]] void resume_program(bool silent) {
  const sigset_t signals = child_signal();
  sigprocmask(SIG_UNBLOCK, &signals, nullptr);
  if (silent) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
  }
  std::setvbuf(stdout, nullptr, _IOLBF, 0);  // A crash must not lose the lines before it.
  adopt_main_thread();
  install_signal_handlers();
  siglongjmp(at_checkpoint, 1);
}

void collect_stacks(pid_t child, const std::vector<pid_t>& threads) {
  constexpr int kPatienceMilliseconds = 500;  // A thread may have blocked the signal.
  for (const pid_t thread : threads) request_stack(child, thread);
  for (int waited = 0; waited < kPatienceMilliseconds; ++waited) {
    if (run_state->stacks_captured >= threads.size()) return;
    poll(nullptr, 0, 1);
  }
}

// Returns the child's wait status. The supervisor stops a child that goes on for too long.
int watch(pid_t child) {
  Watchdog watchdog(child);
  const sigset_t signals = child_signal();
  const timespec interval{.tv_sec = 0, .tv_nsec = 20'000'000};
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    if (sigtimedwait(&signals, nullptr, &interval) == SIGCHLD) continue;
    const bool too_big = resident_bytes(child) > kMaxWorkerBytes;
    if (!too_big && !(watchdog.is_deadlocked() && !run_state->ended)) continue;
    run_state->ended = true;
    run_state->outcome.ending = too_big ? Ending::out_of_memory : Ending::deadlock;
    if (!too_big) collect_stacks(child, watchdog.threads());
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    break;
  }
  return status;
}

void clear(scheduler::Trace& trace) {
  trace.step_count = 0;
  trace.culprit = trace.earlier = {};
  for (scheduler::ThreadEnd& thread : trace.threads) {
    thread.finished = true;
    thread.blocked = false;
    thread.parent = thread.awaited = scheduler::kNoThread;
  }
}

RunState& begin_run(const scheduler::Plan& plan, scheduler::Trace& trace) {
  RunState& state = *new (run_state) RunState{};
  state.plan = plan;
  state.trace = &trace;
  clear(trace);
  return state;
}

const scheduler::Outcome& run_child(const scheduler::Plan& plan, scheduler::Trace& trace,
                                    bool silent) {
  RunState& state = begin_run(plan, trace);

  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) scheduler::finish(0);
    resume_program(silent);
  }
  if (child < 0) std::abort();
  const int status = watch(child);

  if (!state.ended) {
    // Nothing in the program sends it SIGKILL; the supervisor tries the schedule again.
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) std::raise(SIGKILL);
    state.outcome.ending = WIFEXITED(status) ? Ending::exited : Ending::crash;
    state.outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  }
  state.outcome.threads_started = state.threads_started;
  trace.thread_count = std::min<std::uint32_t>(state.threads_started + 1, scheduler::kMaxThreads);
  return state.outcome;
}

int add_module(dl_phdr_info* info, std::size_t, void* argument) {
  auto& trace = *static_cast<scheduler::Trace*>(argument);
  if (trace.module_count == trace.modules.size()) return 1;
  scheduler::Module& module = trace.modules[trace.module_count++];
  module = {.begin = UINTPTR_MAX, .end = 0, .bias = info->dlpi_addr, .path = {}};
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    module.begin = std::min(module.begin, module.bias + segment.p_vaddr);
    module.end = std::max(module.end, module.bias + segment.p_vaddr + segment.p_memsz);
  }
  const std::string_view name = info->dlpi_name;
  name.copy(module.path.data(), module.path.size() - 1);
  return name.empty() && readlink("/proc/self/exe", module.path.data(), module.path.size() - 1) < 0;
}

// Before the program's own constructors, so that every child runs all of the program.
__attribute__((constructor(101))) void checkpoint_early() { scheduler::checkpoint(); }

}  // namespace
}  // namespace poolcheck::stress::native

namespace poolcheck::scheduler {

void checkpoint() {
  using namespace stress::native;
  if (run_state != nullptr || std::getenv(kControlVariable) == nullptr) return;
  run_state = map_shared<RunState>();
  const sigset_t signals = child_signal();
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  if (sigsetjmp(at_checkpoint, 0) == 0) host_main();
  unsetenv(kControlVariable);  // A program that this one starts is not a worker.
}

const Outcome& run_schedule(const Plan& plan) {
  static Trace* const unread = stress::native::map_shared<Trace>();
  return stress::native::run_child(plan, *unread, true);
}

const Outcome& explain_schedule(const Plan& plan, Trace& trace) {
  return stress::native::run_child(plan, trace, false);
}

void debug_schedule(const Plan& plan, std::uint32_t, Trace& scratch) {
  stress::native::begin_run(plan, scratch);
  stress::native::resume_program(false);
}

std::span<const Decision> decisions() { return {}; }

std::size_t copy_footprints(std::span<Footprint>) { return 0; }

void list_modules(Trace& trace) {
  trace.module_count = 0;
  dl_iterate_phdr(stress::native::add_module, &trace);
}

const char* obstacle() { return nullptr; }

}  // namespace poolcheck::scheduler
