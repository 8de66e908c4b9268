#include "processes/worker_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <system_error>

#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/spawn.hpp"
#include "worker/memory_use.hpp"

namespace poolcheck::stress {
namespace {

constexpr std::chrono::milliseconds kHealthInterval(50);

int checked(int result, const char* action) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), action);
  return result;
}

std::vector<std::string> environment_with(std::vector<std::string> settings) {
  const std::size_t own = settings.size();
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto replaces = [name = text.substr(0, text.find('=') + 1)](const std::string& setting) {
      return setting.starts_with(name);
    };
    if (std::ranges::none_of(std::span(settings).first(own), replaces)) settings.emplace_back(text);
  }
  return settings;
}

// Between fork and exec, where only system calls are safe.
void prepare_for_exec() {
  personality(ADDR_NO_RANDOMIZE);  // Containers may refuse, and the engines cope.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const int signal : {SIGPIPE, SIGCHLD, SIGXFSZ}) std::signal(signal, SIG_DFL);
}

std::string read_range(const Descriptor& file, off_t offset, std::size_t size) {
  std::string text(size, '\0');
  const ssize_t read = pread(file.get(), text.data(), size, offset);
  text.resize(static_cast<std::size_t>(std::max<ssize_t>(read, 0)));
  return text;
}

}  // namespace

WorkerProcess::WorkerProcess(const Command& command)
    : memory_(checked(memfd_create("poolcheck-channel", MFD_CLOEXEC), "cannot share memory")),
      output_(checked(memfd_create("poolcheck-output", MFD_CLOEXEC), "cannot share memory")),
      own_group_(!command.on_terminal) {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket");
  socket_ = Descriptor(ends[0]);
  const Descriptor far_end(ends[1]);
  checked(fcntl(output_.get(), F_SETFL, O_APPEND), "cannot capture output");
  checked(ftruncate(memory_.get(), sizeof(Channel)), "cannot share memory");
  void* memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                      memory_.get(), 0);
  checked(memory == MAP_FAILED ? -1 : 0, "cannot share memory");
  channel_ = static_cast<Channel*>(memory);

  Launch launch{
      command.program, {command.name}, environment_with(command.environment), command.directory};
  launch.words.insert(launch.words.end(), command.arguments.begin(), command.arguments.end());
  launch.own_group = own_group_;  // Ctrl-C is the supervisor's to act on.
  if (own_group_) launch.output = output_.get();
  try {
    const Child child = spawn(std::move(launch), [&] {
      prepare_for_exec();
      return dup2(memory_.get(), kChannelDescriptor) >= 0 &&
             dup2(far_end.get(), kSocketDescriptor) >= 0;
    });
    process_ = child.process;
    channel_->exec_error = child.exec_error;
  } catch (...) {
    munmap(channel_, sizeof(Channel));
    throw;
  }
}

WorkerProcess::~WorkerProcess() {
  kill("was no longer needed");
  munmap(channel_, sizeof(Channel));
}

void WorkerProcess::start_request() {
  channel_->response = {};
  channel_->stop = false;
  if (state_ == State::dead) return;
  state_ = State::busy;
  last_heartbeat_at_ = Clock::now();
  const char token = 0;
  if (send(socket_.get(), &token, 1, MSG_NOSIGNAL) != 1) reap();
}

void WorkerProcess::kill(const std::string& cause) {
  if (state_ == State::dead) return;
  reap();
  cause_of_death_ = cause;
  killed_by_supervisor_ = true;
}

bool WorkerProcess::was_killed_from_outside() const {
  return !killed_by_supervisor_ && WIFSIGNALED(wait_status_) &&
         (WTERMSIG(wait_status_) == SIGKILL || WTERMSIG(wait_status_) == SIGTERM);
}

void WorkerProcess::reap() {
  // Until it is waited for, its id cannot pass to another process or group.
  if (own_group_) ::kill(-process_, SIGKILL);
  ::kill(process_, SIGKILL);
  wait_status_ = await_exit(process_);
  state_ = State::dead;
  cause_of_death_ = WIFSIGNALED(wait_status_)
                        ? fmt::format("died of a signal ({})", strsignal(WTERMSIG(wait_status_)))
                        : fmt::format("exited with status {}", WEXITSTATUS(wait_status_));
}

void WorkerProcess::receive() {
  char token = 0;
  const ssize_t size = recv(socket_.get(), &token, 1, MSG_DONTWAIT);
  if (size == 1) {
    state_ = State::idle;
  } else if (size == 0 || (errno != EINTR && errno != EAGAIN)) {
    socket_ = {};
    if (own_group_) reap();  // A debugger is left to end in its own time.
  }
}

void WorkerProcess::check_health() {
  const Clock::time_point now = Clock::now();
  if (now - last_check_at_ < kHealthInterval) return;
  last_check_at_ = now;
  const std::uint64_t heartbeat = channel_->heartbeat;
  if (std::exchange(last_heartbeat_, heartbeat) != heartbeat) last_heartbeat_at_ = now;

  // Frees the middle of a flood of output, which nobody will read.
  const off_t middle = lseek(output_.get(), 0, SEEK_END) - 2 * off_t{kMaxOutputBytes};
  if (middle > 0) {
    fallocate(output_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, kMaxOutputBytes, middle);
  }

  siginfo_t exit{};  // Its children may keep the socket open after it has gone.
  waitid(P_PID, static_cast<id_t>(process_), &exit, WEXITED | WNOHANG | WNOWAIT);
  if (exit.si_pid != 0) {
    reap();
  } else if (own_group_ && resident_bytes(process_) > kMaxWorkerBytes) {
    kill(fmt::format("used more than the limit of {} GiB of memory", kMaxWorkerBytes >> 30));
  }
}

void WorkerProcess::await_any(std::span<WorkerProcess* const> workers) {
  std::vector<pollfd> sockets;
  for (const WorkerProcess* worker : workers) {
    sockets.push_back({worker->is_working() ? worker->socket_.get() : -1, POLLIN, 0});
  }
  poll(sockets.data(), sockets.size(), static_cast<int>(kHealthInterval.count()));
  for (std::size_t index = 0; index < workers.size(); ++index) {
    if (sockets[index].revents != 0) workers[index]->receive();
    if (workers[index]->is_working()) workers[index]->check_health();
  }
}

std::string WorkerProcess::output() const {
  const off_t size = std::max<off_t>(lseek(output_.get(), 0, SEEK_END), 0);
  if (size <= off_t{kMaxOutputBytes}) return read_range(output_, 0, kMaxOutputBytes);
  constexpr std::size_t kHead = kMaxOutputBytes / 4, kTail = kMaxOutputBytes - kHead - 64;
  return read_range(output_, 0, kHead) +
         fmt::format("\n[{} bytes left out]\n", size - off_t{kHead + kTail}) +
         read_range(output_, size - off_t{kTail}, kTail);
}

}  // namespace poolcheck::stress
