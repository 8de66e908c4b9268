#include "model/machine.hpp"

#include <pthread.h>
#include <sched.h>
#include <sys/random.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <cstdarg>
#include <cstring>

#include "core/ending.hpp"
#include "core/fingerprint.hpp"
#include "core/interpose.hpp"
#include "core/turns.hpp"
#include "model/clocks.hpp"
#include "model/futex.hpp"

// std::random_device::_M_getval(), which would otherwise ask the processor.
POOLCHECK_EXPORT unsigned _ZNSt13random_device9_M_getvalEv(void* device);

namespace poolcheck::scheduler {
namespace {

// Enough to be parallel, and few enough that a pool sized by it stays quick to explore.
constexpr int kProcessors = 4;
constexpr pid_t kFirstThreadId = 1 << 22;  // Above any that the kernel gives.

long fill_randomly(void* buffer, std::size_t size) {
  note_ordered_event(*current);
  for (auto& byte : std::span(static_cast<unsigned char*>(buffer), size)) {
    byte = static_cast<unsigned char>(run.entropy.next());
  }
  return static_cast<long>(size);
}

void fill_processors(void* set, std::size_t size) {
  std::memset(set, 0, size);
  *static_cast<unsigned char*>(set) = (1 << kProcessors) - 1;
}

pid_t kernel_id_of(const Thread& thread) {
  return thread.id == 0 ? static_cast<pid_t>(kernel(SYS_getpid)) : kFirstThreadId + thread.id;
}

}  // namespace

std::optional<long> modelled_system_call(Thread& self, long number,
                                         const SyscallArguments& arguments, Site site) {
  const auto time_at = [&](int index) { return reinterpret_cast<timespec*>(arguments[index]); };
  const auto clock = static_cast<clockid_t>(arguments[0]);
  switch (number) {
    case SYS_futex: return futex_call(self, arguments, site);
    case SYS_sched_yield: simple_step(self, OperationKind::yield, site); return 0;
    case SYS_nanosleep: return -sleep_on_clock(self, CLOCK_MONOTONIC, 0, *time_at(0), site);
    case SYS_clock_nanosleep:
      return -sleep_on_clock(self, clock, static_cast<int>(arguments[1]), *time_at(2), site);
    case SYS_clock_gettime: *time_at(1) = read_clock(self, clock, site); return 0;
    case SYS_getrandom: return fill_randomly(reinterpret_cast<void*>(arguments[0]), arguments[1]);
    case SYS_gettid: return kernel_id_of(self);
    case SYS_sched_getaffinity:
      fill_processors(reinterpret_cast<void*>(arguments[2]), arguments[1]);
      return sizeof(long);
    // Without it, a program falls back on fences that the model understands.
    case SYS_membarrier: return -ENOSYS;
    case SYS_sched_setaffinity:
    case SYS_sched_setscheduler:
    case SYS_sched_setparam:
    case SYS_sched_setattr:
    case SYS_setpriority: return 0;
    case SYS_exit_group: end_by_exit(static_cast<int>(arguments[0] & 0xff));
    default: return std::nullopt;
  }
}

POOLCHECK_EXPORT long syscall(long number, ...) {
  SyscallArguments arguments;
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  if (current != nullptr) {
    if (const auto result = modelled_system_call(*current, number, arguments, POOLCHECK_SITE)) {
      if (*result >= 0) return *result;
      errno = static_cast<int>(-*result);
      return -1;
    }
  }
  const auto [a, b, c, d, e, f] = arguments;
  return POOLCHECK_REAL(syscall)(number, a, b, c, d, e, f);
}

POOLCHECK_EXPORT ssize_t getrandom(void* buffer, std::size_t size, unsigned flags) {
  if (current == nullptr) return POOLCHECK_REAL(getrandom)(buffer, size, flags);
  return fill_randomly(buffer, size);
}

POOLCHECK_EXPORT unsigned _ZNSt13random_device9_M_getvalEv(void* device) {
  if (current == nullptr) return POOLCHECK_REAL(_ZNSt13random_device9_M_getvalEv)(device);
  unsigned value = 0;
  fill_randomly(&value, sizeof value);
  return value;
}

POOLCHECK_EXPORT int get_nprocs() {
  return current == nullptr ? POOLCHECK_REAL(get_nprocs)() : kProcessors;
}

POOLCHECK_EXPORT long sysconf(int name) {
  if (current != nullptr && (name == _SC_NPROCESSORS_ONLN || name == _SC_NPROCESSORS_CONF)) {
    return kProcessors;
  }
  return POOLCHECK_REAL(sysconf)(name);
}

POOLCHECK_EXPORT int sched_getaffinity(pid_t process, std::size_t size, cpu_set_t* set) {
  if (current == nullptr) return POOLCHECK_REAL(sched_getaffinity)(process, size, set);
  fill_processors(set, size);
  return 0;
}

POOLCHECK_EXPORT int sched_getcpu() {
  return current == nullptr ? POOLCHECK_REAL(sched_getcpu)() : current->id % kProcessors;
}

}  // namespace poolcheck::scheduler
