#include "fibers/system_calls.hpp"

#include <sys/mman.h>
#include <sys/prctl.h>

#include <cerrno>
#include <cstring>

#include "core/ending.hpp"
#include "core/kernel.hpp"
#include "core/signals.hpp"
#include "core/system_call_names.hpp"
#include "fibers/file_changes.hpp"
#include "fibers/heap.hpp"
#include "fibers/resources.hpp"
#include "model/machine.hpp"

namespace poolcheck::scheduler {
namespace {

// They cannot block for long, and leave nothing in the process for a rewind to undo.
bool is_harmless(long number) {
  switch (number) {
    case SYS_stat:
    case SYS_lstat:
    case SYS_fstat:
    case SYS_newfstatat:
    case SYS_statx:
    case SYS_statfs:
    case SYS_fstatfs:
    case SYS_access:
    case SYS_faccessat:
    case SYS_faccessat2:
    case SYS_readlink:
    case SYS_readlinkat:
    case SYS_getcwd:
    case SYS_pread64:
    case SYS_pwrite64:
    case SYS_preadv:
    case SYS_pwritev:
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_ftruncate:
    case SYS_fallocate:
    case SYS_fadvise64:
    case SYS_chmod:
    case SYS_fchmod:
    case SYS_fchmodat:
    case SYS_utimensat:
    case SYS_umask:
    case SYS_sendfile:
    case SYS_copy_file_range:
    case SYS_ioctl:
    case SYS_epoll_ctl:
    case SYS_timerfd_settime:
    case SYS_getpid:
    case SYS_getppid:
    case SYS_getuid:
    case SYS_geteuid:
    case SYS_getgid:
    case SYS_getegid:
    case SYS_getresuid:
    case SYS_getresgid:
    case SYS_uname:
    case SYS_sysinfo:
    case SYS_getrlimit:
    case SYS_prlimit64:
    case SYS_getrusage:
    case SYS_times:
    case SYS_clock_getres:
    case SYS_getpriority:
    case SYS_sched_getparam:
    case SYS_sched_getscheduler:
    case SYS_sched_getattr:
    case SYS_sched_get_priority_max:
    case SYS_sched_get_priority_min:
    case SYS_get_mempolicy:
    case SYS_msync:
    case SYS_mincore: return true;
    default: return false;
  }
}

// Anonymous memory comes from the heap, which a rewind already takes care of.
long map_memory(const SyscallArguments& arguments) {
  const auto [address, size, protection, flags, descriptor, offset] = arguments;
  const bool fixed = (flags & MAP_FIXED) != 0;
  if ((flags & MAP_ANONYMOUS) == 0 || (protection & PROT_EXEC) != 0 ||
      (fixed && !is_in_heap(address))) {
    return map_for_program(arguments);
  }
  if (fixed) return address;
  void* pages = allocate_pages(size);
  return pages != nullptr ? reinterpret_cast<long>(pages) : -ENOMEM;
}

// No signal is ever delivered to the program, so its handlers and masks can be ignored.
long ignore_signal_setup(long old_value, std::size_t size) {
  if (old_value != 0) std::memset(reinterpret_cast<void*>(old_value), 0, size);
  return 0;
}

long perform(Thread& self, long number, const SyscallArguments& arguments, Site site) {
  if (const auto result = modelled_system_call(self, number, arguments, site)) return *result;
  const bool is_change = changes_files(number, arguments);
  if (is_change) begin_changing_files();
  if (const auto result = descriptor_call(number, arguments)) return *result;
  if (is_change || is_harmless(number)) return pass_to_kernel(number, arguments);
  switch (number) {
    case SYS_mmap: return map_memory(arguments);
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise:
      return run.past_checkpoint || is_in_heap(arguments[0]) ? 0 : kernel_call(number, arguments);
    case SYS_mremap: return -ENOMEM;
    case SYS_brk:
    case SYS_prctl:
    case SYS_sigaltstack: return 0;
    case SYS_rt_sigaction: return ignore_signal_setup(arguments[2], 4 * sizeof(long));
    case SYS_rt_sigprocmask: return ignore_signal_setup(arguments[2], sizeof(long));
    case SYS_tgkill:
      if (arguments[2] == SIGABRT) end_at(site, Ending::crash, "", SIGABRT);
      if (arguments[2] == 0) return 0;
      break;
    default: break;
  }
  end_at(site, Ending::unsupported, describe_system_call(number));
}

// It runs on the fiber's own stack, so it may block and let other fibers run.
void on_system_call(int /*signal*/, siginfo_t* info, void* context) {
  greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  const SyscallArguments arguments{registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                                   registers[REG_R10], registers[REG_R8],  registers[REG_R9]};
  registers[REG_RAX] = current != nullptr
                           ? perform(*current, info->si_syscall, arguments, registers[REG_RIP])
                           : pass_to_kernel(info->si_syscall, arguments);
}

}  // namespace

bool install_system_call_trap() {
  const auto begin = reinterpret_cast<std::uintptr_t>(poolcheck_system_call);
  const auto end = reinterpret_cast<std::uintptr_t>(poolcheck_untrapped_end);
  install_handler(SIGSYS, on_system_call, 0);
  return kernel(SYS_prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, begin, end - begin,
                &trap_system_calls) == 0;
}

}  // namespace poolcheck::scheduler
