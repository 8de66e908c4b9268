#include "threads/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

#include <array>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <optional>
#include <string_view>

#include "core/kernel.hpp"
#include "core/mapped.hpp"
#include "core/system_call_names.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr int kLookEveryMilliseconds = 50;
constexpr int kLooksUntilStuck = 6;

// The number after `skipped` others in one of the thread's files under /proc.
std::optional<long> number_in_proc(pid_t child, pid_t thread, const char* file, int skipped) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "/proc/%d/task/%d/%s", child, thread, file);
  const long descriptor = kernel(SYS_open, text.data(), O_RDONLY);
  const long size = kernel(SYS_read, descriptor, text.data(), text.size());
  kernel(SYS_close, descriptor);
  std::string_view rest(text.data(), std::max(size, 0L));
  for (; skipped > 0; --skipped) rest.remove_prefix(rest.find(' ') + 1);
  long number = -1;
  std::from_chars(rest.begin(), rest.end(), number);
  return number >= 0 ? std::optional(number) : std::nullopt;
}

void set_ending(ChildState& state, Ending ending, std::string_view detail) {
  state.outcome = {.ending = ending};
  detail.copy(state.outcome.detail.data(), state.outcome.detail.size() - 1);
}

// Returns when the child has ended, or should be ended.
void watch(pid_t child, int handle, ChildState& state) {
  // ThreadSanitizer's shadow memory is several times the program's own.
  constexpr long kMostResidentPages = 3 * kMaxLiveHeapBytes / kPageSize;
  pollfd ended{handle, POLLIN, 0};
  int stuck_looks = 0;
  for (std::uint64_t switches = 0; kernel(SYS_poll, &ended, 1, kLookEveryMilliseconds) <= 0;) {
    if (number_in_proc(child, child, "statm", 1).value_or(0) > kMostResidentPages) {
      return set_ending(state, Ending::limit,
                        "more than 6 GiB of memory with ThreadSanitizer's shadow");
    }
    const auto call = number_in_proc(child, state.running_thread, "syscall", 0);
    const bool stuck = call && std::exchange(switches, state.switches) == state.switches;
    stuck_looks = stuck ? stuck_looks + 1 : 0;
    if (stuck_looks == kLooksUntilStuck) {
      return set_ending(state, Ending::unsupported, describe_system_call(*call));
    }
  }
}

}  // namespace

void await_child(pid_t child, ChildState& state) {
  const auto handle = static_cast<int>(kernel(SYS_pidfd_open, child, 0));
  if (handle < 0) die("the kernel has no pidfd_open (Linux 5.3 has)");
  watch(child, handle, state);
  kernel(SYS_close, handle);
  kernel(SYS_kill, child, SIGKILL);
  int status = 0;
  while (kernel(SYS_wait4, child, &status, 0, 0) == -EINTR) {
  }
  if (state.concluded || state.outcome.ending != Ending::exited) return;
  // libc blocks every signal around the calls that send one or start a program.
  const bool trapped = WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS;
  set_ending(state, Ending::unsupported,
             trapped ? "signals or exec" : "something that ThreadSanitizer could not run");
}

}  // namespace poolcheck::scheduler
