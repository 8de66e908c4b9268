#include "builder/tool.hpp"

#include <poll.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "builder/interrupt.hpp"
#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/spawn.hpp"

namespace poolcheck::cli {
namespace {

constexpr std::size_t kMaxToolOutputBytes = std::size_t{1} << 20;
constexpr int kInterruptCheckMilliseconds = 50;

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
  stress::Pipe pipe;
  const auto [child, exec_error] = stress::spawn({.program = command.front(),
                                                  .words = command,
                                                  .directory = directory,
                                                  .output = pipe.writing.get(),
                                                  .own_group = true});
  pipe.writing = {};

  std::string output = read_until_end_or_interrupt(pipe.reading.get());
  const bool interrupted = interrupt_flag();
  if (interrupted) kill(-child, SIGTERM);  // Not SIGKILL: a compiler removes its temporary files.
  const int status = stress::await_exit(child);
  if (interrupted) throw Interrupted();
  if (exec_error != 0) {
    throw stress::InputError("cannot run " + command.front() + ": " + strerror(exec_error));
  }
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
