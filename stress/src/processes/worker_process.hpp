#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "poolcheck/stress/descriptor.hpp"
#include "worker/channel.hpp"

namespace poolcheck::stress {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Command {
  std::filesystem::path program;
  std::string name;  // argv[0], which the program's own messages begin with.
  std::vector<std::string> arguments;
  std::filesystem::path directory;       // Empty: here.
  std::vector<std::string> environment;  // NAME=VALUE, in place of this process's own for NAME.
  bool on_terminal = false;              // It shares this process's input, output and signals.
};

// A worker and its channel. The process and all that it starts die with this object, and with the
// thread that made it, however that ends.
class WorkerProcess {
 public:
  enum class State : std::uint8_t { starting, idle, busy, dead };

  explicit WorkerProcess(const Command& command);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  State state() const { return state_; }
  bool is_working() const { return state_ == State::starting || state_ == State::busy; }
  // While it is working, touch only the atomic members.
  Channel& channel() const { return *channel_; }

  // Hands the channel's request over.
  void start_request();
  // Ends it now. `cause` completes "the worker ...".
  void kill(const std::string& cause);

  // Returns when one of them has stopped working, or a moment has passed.
  static void await_any(std::span<WorkerProcess* const> workers);

  // How long the schedule in progress, or the start-up, has taken so far.
  Seconds silence() const { return Clock::now() - last_heartbeat_at_; }

  // Once dead.
  const std::string& cause_of_death() const { return cause_of_death_; }
  bool was_killed_by_supervisor() const { return killed_by_supervisor_; }
  bool was_killed_from_outside() const;
  int wait_status() const { return wait_status_; }

  // What the program printed before its checkpoint and in the latest explained schedule. Of a long
  // text, the start and the end.
  std::string output() const;

 private:
  void receive();
  void check_health();
  void reap();

  Descriptor memory_;
  Descriptor output_;
  Descriptor socket_;
  Channel* channel_ = nullptr;
  pid_t process_ = 0;
  bool own_group_ = true;
  State state_ = State::starting;
  std::uint64_t last_heartbeat_ = 0;
  Clock::time_point last_heartbeat_at_ = Clock::now();
  Clock::time_point last_check_at_ = Clock::now();
  std::string cause_of_death_;
  bool killed_by_supervisor_ = false;
  int wait_status_ = 0;
};

}  // namespace poolcheck::stress
