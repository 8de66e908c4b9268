// A seccomp filter. User dispatch would trap ThreadSanitizer's own calls as well.
#include "threads/uncovered_calls.hpp"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>

#include <array>
#include <cstddef>

#include "core/ending.hpp"
#include "core/kernel.hpp"
#include "core/signals.hpp"
#include "core/system_call_names.hpp"

namespace poolcheck::scheduler {
namespace {

void on_uncovered_call(int /*signal*/, siginfo_t* info, void* context) {
  const greg_t* registers = static_cast<ucontext_t*>(context)->uc_mcontext.gregs;
  if (current == nullptr) die("the scheduler failed while it was not running the program");
  if (info->si_syscall == SYS_tgkill && registers[REG_RDX] == SIGABRT) {
    end_at(registers[REG_RIP], Ending::crash, "", SIGABRT);
  }
  end_at(registers[REG_RIP], Ending::unsupported, describe_system_call(info->si_syscall));
}

}  // namespace

void trap_uncovered_calls() {
  constexpr unsigned kCallNumbers = 512;
  constexpr sock_filter kTrap = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP);
  constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  std::array<sock_filter, 128> code{};
  unsigned short length = 0;
  code[length++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr));
  for (unsigned number = 0; number < kCallNumbers; ++number) {
    if (uncovered_feature(number) == nullptr || number == SYS_clone || number == SYS_clone3)
      continue;
    code[length++] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1);
    code[length++] = kTrap;
  }
  // fork() is a clone that makes no thread.
  code[length++] = BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3);
  code[length++] = BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args));
  code[length++] = BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_THREAD, 1, 0);
  code[length++] = kTrap;
  code[length++] = kAllow;

  const sock_fprog program{length, code.data()};
  install_handler(SIGSYS, on_uncovered_call, 0);
  kernel(SYS_prctl, PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  kernel(SYS_prctl, PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

}  // namespace poolcheck::scheduler
