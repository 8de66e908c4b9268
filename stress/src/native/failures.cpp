// In the child: turns crashes and ThreadSanitizer's reports into an outcome and a trace.
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <csignal>

#include "native/run_state.hpp"
#include "native/sanitizer.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "poolcheck/scheduler/sanitizer_report.hpp"
#include "worker/hash.hpp"
#include "worker/worker.hpp"

// A debugger's breakpoint goes here.
POOLCHECK_INTERPOSE __attribute__((noinline)) void poolcheck_at_end() { asm volatile(""); }

namespace poolcheck::stress::native {
namespace {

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
  poolcheck_at_end();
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

// ThreadSanitizer numbers threads in its own way, and lists those of a report with their system
// ids.
scheduler::ThreadId slot_of(void* report, scheduler::ThreadId number) {
  const char* text = nullptr;
  int threads = 0, unused = 0;
  void* frame = nullptr;
  __tsan_get_report_data(report, &text, &unused, &unused, &unused, &unused, &unused, &threads,
                         &unused, &frame, 1);
  for (int index = 0; index < threads; ++index) {
    int listed = 0;
    std::uint64_t system_id = 0;
    __tsan_get_report_thread(report, index, &listed, &system_id, &unused, &text, &unused, &frame,
                             1);
    for (scheduler::ThreadId slot = 0; listed == number && slot < scheduler::kMaxThreads; ++slot) {
      if (run_state->system_ids[slot] == static_cast<pid_t>(system_id)) return slot;
    }
  }
  return 0;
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
  std::optional<scheduler::SanitizerReport> read = scheduler::read_sanitizer_report(report);
  if (!read) return;
  const auto [low, high] =
      std::minmax(read->culprit.stack.addresses[0], read->earlier.stack.addresses[0]);
  const std::uint64_t signature = mix(low, high);
  const scheduler::Plan& plan = run_state->plan;
  if (read->ending == Ending::data_race &&
      (!plan.rules.race_checks || std::ranges::count(plan.ignored_races, signature) != 0)) {
    return;
  }
  claim_ending(read->ending, 0);
  for (scheduler::Access* side : {&read->culprit, &read->earlier})
    side->thread = slot_of(report, side->thread);
  run_state->outcome.signature = signature;
  run_state->trace->culprit = read->culprit;
  run_state->trace->earlier = read->earlier;
  scheduler::finish(0);
}

}  // namespace poolcheck::stress::native
