#include "builder/tool.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "builder/interrupt.hpp"
#include "poolcheck/stress/descriptor.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

constexpr std::size_t kMaxToolOutputBytes = std::size_t{1} << 20;
constexpr int kInterruptCheckMilliseconds = 50;

// In a process group of its own, so that one signal reaches the compiler's children too.
pid_t spawn_tool(Words command, const std::filesystem::path& directory, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw stress::InputError("cannot run " + command[0] + ": " + strerror(error));
  return child;
}

std::string read_until_end_or_interrupt(int input) {
  std::string output;
  std::array<char, 4096> buffer{};
  while (!interrupt_flag()) {
    pollfd readable{input, POLLIN, 0};
    if (poll(&readable, 1, kInterruptCheckMilliseconds) <= 0) continue;
    const ssize_t count = read(input, buffer.data(), buffer.size());
    if (count <= 0) break;
    if (output.size() < kMaxToolOutputBytes) output.append(buffer.data(), count);
  }
  return output;
}

}  // namespace

ToolResult run_tool(const Words& command, const std::filesystem::path& directory) {
  if (interrupt_flag()) throw Interrupted();
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error(errno, std::generic_category(), "pipe");
  }
  const stress::Descriptor from_tool(ends[0]);
  stress::Descriptor to_us(ends[1]);
  const pid_t child = spawn_tool(command, directory, to_us.get());
  to_us = {};

  std::string output = read_until_end_or_interrupt(from_tool.get());
  const bool interrupted = interrupt_flag();
  if (interrupted) kill(-child, SIGTERM);  // Not SIGKILL: a compiler removes its temporary files.
  int status = -1;
  waitpid(child, &status, 0);
  if (interrupted) throw Interrupted();
  return {status == 0, std::move(output)};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::istringstream folders(name.find('/') == std::string::npos ? environment_variable("PATH")
                                                                 : ".");
  for (std::string folder; std::getline(folders, folder, ':');) {
    const std::filesystem::path path = std::filesystem::path(folder) / name;
    if (access(path.c_str(), X_OK) == 0 && is_regular_file(path)) {
      return absolute(path).lexically_normal();
    }
  }
  return std::nullopt;
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace poolcheck::cli
