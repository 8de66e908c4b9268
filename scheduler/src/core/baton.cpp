#include "core/baton.hpp"

#include <linux/futex.h>

#include <array>
#include <csignal>

#include "core/kernel.hpp"

namespace poolcheck::scheduler {
namespace {

std::array<int, kMaxThreads> batons;

// The watchdog must look at the thread that runs.
void mask_watchdog(int how) {
  const std::uint64_t mask = std::uint64_t{1} << (SIGVTALRM - 1);
  kernel(SYS_rt_sigprocmask, how, &mask, 0, sizeof mask);
}

}  // namespace

[[gnu::noinline]] void pass_baton(const Thread& to) {
  mask_watchdog(SIG_BLOCK);
  int* baton = &batons[to.id];
  __atomic_store_n(baton, 1, __ATOMIC_RELEASE);
  kernel(SYS_futex, baton, FUTEX_WAKE_PRIVATE, 1);
}

[[gnu::noinline]] void await_baton(const Thread& self) {
  int* baton = &batons[self.id];
  while (__atomic_exchange_n(baton, 0, __ATOMIC_ACQUIRE) == 0) {
    kernel(SYS_futex, baton, FUTEX_WAIT_PRIVATE, 0);
  }
  mask_watchdog(SIG_UNBLOCK);
}

}  // namespace poolcheck::scheduler
