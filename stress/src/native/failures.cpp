// In the child: turns crashes and ThreadSanitizer's reports into an outcome and a trace.
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>
#include <string_view>

#include "native/run_state.hpp"
#include "native/sanitizer.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "worker/hash.hpp"
#include "worker/worker.hpp"

namespace poolcheck::stress::native {
namespace {

using scheduler::AccessKind;
using scheduler::Ending;

// ThreadSanitizer holds most signals back until a safe moment, which a blocked thread never
// reaches. It delivers this one at once.
constexpr int kStackSignal = SIGSYS;

void capture_stack(scheduler::Stack& stack) {
  stack.depth = 0;
  const auto add_frame = [](_Unwind_Context* context, void* argument) {
    auto& frames = *static_cast<scheduler::Stack*>(argument);
    int is_exact = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &is_exact);
    frames.addresses[frames.depth++] = is_exact != 0 ? address : address - 1;
    return frames.depth < frames.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(add_frame, &stack);
}

// Returns on the first thread to fail. That one ends the process, so the others only wait.
void claim_ending(Ending ending, int status) {
  if (run_state->ended.exchange(true)) {
    for (;;) syscall(SYS_pause);
  }
  run_state->outcome.ending = ending;
  run_state->outcome.status = status;
}

void on_crash(int signal) {
  claim_ending(Ending::crash, signal);
  scheduler::Access& culprit = run_state->trace->culprit;
  culprit.thread = scheduler::current_thread();
  capture_stack(culprit.stack);
  for (std::uint32_t frame = 0; frame < culprit.stack.depth; ++frame) {
    run_state->outcome.signature =
        mix(run_state->outcome.signature, culprit.stack.addresses[frame]);
  }
  scheduler::finish(0);
}

void on_stack_request(int) {
  scheduler::ThreadEnd& end = run_state->trace->threads[scheduler::current_thread()];
  capture_stack(end.stack);
  end.finished = false;
  end.blocked = true;
  end.operation = scheduler::OperationKind::wake;
  ++run_state->stacks_captured;
}

scheduler::ThreadId thread_in_report(void* report, int threads, int wanted) {
  for (int index = 0; index < threads; ++index) {
    int thread = 0, running = 0, parent = 0;
    std::uint64_t system_id = 0;
    const char* name = nullptr;
    void* frame = nullptr;
    __tsan_get_report_thread(report, index, &thread, &system_id, &running, &name, &parent, &frame,
                             1);
    if (thread != wanted) continue;
    for (scheduler::ThreadId id = 0; id < scheduler::kMaxThreads; ++id) {
      if (run_state->system_ids[id] == static_cast<pid_t>(system_id)) return id;
    }
  }
  return 0;
}

void read_access(void* report, int threads, int index, scheduler::Access& access) {
  std::array<void*, std::tuple_size_v<decltype(access.stack.addresses)>> frames{};
  int thread = 0, size = 0, write = 0, atomic = 0;
  void* address = nullptr;
  __tsan_get_report_mop(report, index, &thread, &address, &size, &write, &atomic, frames.data(),
                        frames.size());
  access.kind = atomic != 0 ? (write != 0 ? AccessKind::atomic_write : AccessKind::atomic_read)
                            : (write != 0 ? AccessKind::write : AccessKind::read);
  access.thread = thread_in_report(report, threads, thread);
  access.size = static_cast<std::uint32_t>(size);
  access.address = reinterpret_cast<std::uintptr_t>(address);
  access.stack.depth = 0;
  for (void* frame : frames) {
    if (frame == nullptr) break;
    access.stack.addresses[access.stack.depth++] = reinterpret_cast<std::uintptr_t>(frame);
  }
}

}  // namespace

void install_signal_handlers() {
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT}) {
    std::signal(signal, on_crash);
  }
  std::signal(kStackSignal, on_stack_request);
}

void request_stack(pid_t child, pid_t thread) { syscall(SYS_tgkill, child, thread, kStackSignal); }

// Called with ThreadSanitizer's locks held, once it has printed a report.
POOLCHECK_INTERPOSE void __tsan_on_report(void* report) {
  if (run_state == nullptr || channel().fence_seen) return;
  const char* description = "";
  int count = 0, stacks = 0, accesses = 0, locations = 0, mutexes = 0, threads = 0, unique = 0;
  void* sleep_frame = nullptr;
  __tsan_get_report_data(report, &description, &count, &stacks, &accesses, &locations, &mutexes,
                         &threads, &unique, &sleep_frame, 1);
  // Its other reports, such as of lock order, are of things that may never go wrong.
  const std::string_view kind = description;
  const bool freed = kind.starts_with("heap-use-after-free");
  if (accesses < 2 || !(freed || kind.starts_with("data-race"))) return;

  scheduler::Access culprit{}, earlier{};
  read_access(report, threads, 0, culprit);
  read_access(report, threads, 1, earlier);
  const auto [low, high] = std::minmax(culprit.stack.addresses[0], earlier.stack.addresses[0]);
  const std::uint64_t signature = mix(low, high);
  const scheduler::Plan& plan = run_state->plan;
  if (!freed &&
      (!plan.rules.race_checks || std::ranges::count(plan.ignored_races, signature) != 0)) {
    return;
  }
  claim_ending(freed ? Ending::use_after_free : Ending::data_race, 0);
  if (freed) earlier.kind = AccessKind::free;
  run_state->outcome.signature = signature;
  run_state->trace->culprit = culprit;
  run_state->trace->earlier = earlier;
  scheduler::finish(0);
}

}  // namespace poolcheck::stress::native
