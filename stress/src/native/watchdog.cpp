#include "native/watchdog.hpp"

#include <linux/futex.h>
#include <sys/syscall.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include <string>
#include <utility>

#include "native/run_state.hpp"

namespace poolcheck::stress::native {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t signal_bit(int signal) { return std::uint64_t{1} << (signal - 1); }

// Signals that a program sets up to be woken by, unlike those of a crash or of being told to quit.
constexpr std::uint64_t kWakingSignals =
    signal_bit(SIGALRM) | signal_bit(SIGCHLD) | signal_bit(SIGIO) | signal_bit(SIGUSR1) |
    signal_bit(SIGUSR2) | ~(signal_bit(34) - 1);  // The last are the real-time signals.

struct TaskStatus {
  char state = 'R';
  std::uint64_t caught_signals = 0;
  std::uint64_t switches = 0;
};

TaskStatus status_of(const fs::path& task) {
  TaskStatus status;
  std::ifstream file(task / "status");
  for (std::string key, value; file >> key && std::getline(file >> std::ws, value);) {
    if (key == "State:") status.state = value.front();
    if (key == "SigCgt:") status.caught_signals = std::stoull(value, nullptr, 16);
    if (key.ends_with("_ctxt_switches:")) status.switches += std::stoull(value);
  }
  return status;
}

enum class Activity : std::uint8_t { waits_for_ever, naps, other };

Activity activity_of(const fs::path& task) {
  std::ifstream file(task / "syscall");
  long call = -1;
  std::uint64_t address = 0, operation = 0, value = 0, deadline = 0;
  if (!(file >> call >> std::hex >> address >> operation >> value >> deadline)) {
    return Activity::other;
  }
  if (call == SYS_nanosleep) return Activity::naps;  // The C library's sleeps make another call.
  const std::uint64_t command = operation & static_cast<std::uint32_t>(FUTEX_CMD_MASK);
  const bool waits = call == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET);
  return waits && deadline == 0 ? Activity::waits_for_ever : Activity::other;
}

bool was_started_by_the_program(pid_t thread) {
  for (const auto& id : run_state->system_ids) {
    if (id == thread) return true;
  }
  return false;
}

bool has_children(const fs::path& task) {
  pid_t child = 0;
  return static_cast<bool>(std::ifstream(task / "children") >> child);
}

}  // namespace

bool Watchdog::is_deadlocked() {
  const std::vector<pid_t> earlier_threads = std::exchange(threads_, {});
  const std::uint64_t earlier_switches = std::exchange(switches_, 0);
  std::vector<pid_t> waiting;

  std::error_code error;
  fs::directory_iterator task("/proc/" + std::to_string(process_) + "/task", error);
  for (; !error && task != fs::directory_iterator(); task.increment(error)) {
    const pid_t thread = std::stoi(task->path().filename());
    const TaskStatus status = status_of(*task);
    if (status.state == 'Z') continue;  // The main thread, after pthread_exit.
    const Activity activity = activity_of(*task);
    // ThreadSanitizer has threads of its own, which only ever nap.
    if (activity == Activity::naps && !was_started_by_the_program(thread)) continue;
    if (status.state != 'S' || activity != Activity::waits_for_ever ||
        (status.caught_signals & kWakingSignals) != 0 || has_children(*task)) {
      return false;
    }
    waiting.push_back(thread);
    switches_ += status.switches;
  }
  if (error) return false;
  threads_ = std::move(waiting);
  return !threads_.empty() && threads_ == earlier_threads && switches_ == earlier_switches;
}

}  // namespace poolcheck::stress::native
