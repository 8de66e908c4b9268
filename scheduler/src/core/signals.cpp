#include "core/signals.hpp"

#include <sys/time.h>

#include <algorithm>
#include <array>

#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/grain.hpp"
#include "core/kernel.hpp"
#include "core/mapped.hpp"
#include "core/modules.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr long kWatchdogMicroseconds = 50'000;
constexpr int kTicksUntilRepeating = 3;
constexpr int kTicksUntilGivingUp = 60;

struct Watchdog {
  Tick schedule = 0;
  std::uint32_t steps = 0;
  std::int32_t access_budget = 0;
  std::array<greg_t, REG_RIP> registers{};  // The general ones come before the instruction pointer.
  int silent_ticks = 0;
  int repeating_ticks = 0;
};
constinit Watchdog watchdog;

void on_watchdog_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const Watchdog before = watchdog;
  watchdog = {run.first_tick, run.steps, run.access_budget};
  std::copy_n(registers, watchdog.registers.size(), watchdog.registers.begin());
  if (current == nullptr || run.ended || before.schedule != watchdog.schedule ||
      before.steps != watchdog.steps || before.access_budget != watchdog.access_budget) {
    return;
  }
  if (!watches_plain_accesses()) engine::retry_with_fine_grain();
  watchdog.silent_ticks = before.silent_ticks + 1;
  watchdog.repeating_ticks =
      before.registers == watchdog.registers ? before.repeating_ticks + 1 : 0;
  const bool repeats = watchdog.repeating_ticks >= kTicksUntilRepeating;
  if (!repeats && watchdog.silent_ticks < kTicksUntilGivingUp) return;

  const auto site = static_cast<Site>(registers[REG_RIP]);
  if (!is_in_executable(site)) {
    end_at(site, Ending::unsupported, "a busy loop in a library that is not instrumented");
  }
  current->pending = {.kind = OperationKind::spin, .site = site};
  if (repeats || run.rules.explicit_progress) {
    end_schedule(Ending::livelock, "an endless loop that reads no shared memory");
  }
  end_at(site, Ending::limit, "a thread computed for 3 seconds without touching shared memory");
}

[[noreturn]] void end_by_segmentation_fault(const siginfo_t& info, Site site) {
  constexpr std::uintptr_t kNear = 48 << 20;  // One large frame can reach far below the stack.
  const auto address = reinterpret_cast<std::uintptr_t>(info.si_addr);
  const bool is_null = info.si_code != SI_KERNEL && address < kPageSize;
  const bool overflows = current->stack_begin + kPageSize - address < kNear;
  if (overflows && current->wants_larger_stack)
    end_at(site, Ending::limit, "a thread needs more than 8 MiB of stack");
  end_at(site, Ending::crash,
         is_null     ? "use of a null pointer"
         : overflows ? "stack overflow"
                     : "",
         SIGSEGV);
}

}  // namespace

// By system call: a sanitizer that intercepts sigaction would hold signals back.
void install_handler(int signal, SignalHandler handler, int flags) {
  constexpr unsigned long kHasRestorer = 0x04000000;
  const struct {
    SignalHandler handler;
    unsigned long flags;
    void (*restorer)();
    std::uint64_t mask;
  } action{handler, flags | SA_SIGINFO | SA_NODEFER | SA_RESTART | kHasRestorer,
           poolcheck_restore_rt, 0};
  kernel(SYS_rt_sigaction, signal, &action, 0, sizeof action.mask);
  const std::uint64_t mask = std::uint64_t{1} << (signal - 1);
  kernel(SYS_rt_sigprocmask, SIG_UNBLOCK, &mask, 0, sizeof mask);
}

void use_alternate_stack() {
  constexpr std::size_t kBytes = 1 << 20;
  const stack_t stack{reserve(kBytes), 0, kBytes};
  kernel(SYS_sigaltstack, &stack, 0);
}

void on_crash_signal(int signal, siginfo_t* info, void* context) {
  if (run.ended && !run.concluded) engine::conclude();  // The unwinder tripped on a damaged stack.
  if (current == nullptr) {
    install_handler(signal, nullptr, 0);
    kernel(SYS_tgkill, kernel(SYS_getpid), kernel(SYS_gettid), signal);
    return;
  }
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (signal == SIGSEGV && reinterpret_cast<greg_t>(info->si_addr) == registers[REG_RIP]) {
    // A call through a bad pointer. Undo it, or nothing could unwind from here.
    registers[REG_RIP] = *reinterpret_cast<greg_t*>(registers[REG_RSP]) - 1;
    registers[REG_RSP] += sizeof(greg_t);
  }
  if (signal == SIGSEGV) end_by_segmentation_fault(*info, registers[REG_RIP]);
  end_at(registers[REG_RIP], Ending::crash, "", signal);
}

void start_watchdog() {
  install_handler(SIGVTALRM, on_watchdog_tick, SA_ONSTACK);
  const itimerval period{{0, kWatchdogMicroseconds}, {0, kWatchdogMicroseconds}};
  kernel(SYS_setitimer, ITIMER_VIRTUAL, &period, 0);
}

}  // namespace poolcheck::scheduler
