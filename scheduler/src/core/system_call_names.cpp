#include "core/system_call_names.hpp"

#include <sys/syscall.h>

#include <array>
#include <charconv>
#include <string_view>

namespace poolcheck::scheduler {

const char* uncovered_feature(long number) {
  switch (number) {
    case SYS_epoll_wait:
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2: return "epoll";
    case SYS_poll:
    case SYS_ppoll: return "poll";
    case SYS_select:
    case SYS_pselect6: return "select";
    case SYS_socket:
    case SYS_socketpair:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_recvfrom:
    case SYS_recvmsg: return "sockets";
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
    case SYS_wait4: return "fork";
    case SYS_execve:
    case SYS_execveat: return "exec";
    case SYS_kill:
    case SYS_tkill:
    case SYS_tgkill:
    case SYS_pause:
    case SYS_alarm:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
    case SYS_rt_sigqueueinfo:
    case SYS_rt_tgsigqueueinfo:
    case SYS_signalfd4:
    case SYS_setitimer:
    case SYS_timer_create: return "signals";
    case SYS_flock: return "flock";
    case SYS_io_uring_setup: return "io_uring";
    default: return nullptr;
  }
}

const char* describe_system_call(long number) {
  if (const char* feature = uncovered_feature(number)) return feature;
  if (number == SYS_read || number == SYS_readv || number == SYS_write || number == SYS_writev) {
    return "blocking input or output on a pipe, event or terminal";
  }
  constexpr std::string_view kPrefix = "system call ";
  static std::array<char, 40> text;
  text = {};
  std::to_chars(text.data() + kPrefix.copy(text.data(), kPrefix.size()), &text.back(), number);
  return text.data();
}

}  // namespace poolcheck::scheduler
