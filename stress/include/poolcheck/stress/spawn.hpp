// Starts another program. All in the header, because the engine's library links no supervisor.
#pragma once

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "poolcheck/stress/descriptor.hpp"

namespace poolcheck::stress {

struct Pipe {
  Pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    }
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
  }
  Descriptor reading, writing;
};

struct Launch {
  std::string program;             // Looked for on the PATH, unless it has a slash.
  std::vector<std::string> words;  // From argv[0].
  std::optional<std::vector<std::string>> environment = {};  // Nothing: this process's.
  std::filesystem::path directory = {};                      // Empty: here.
  // If set, its output and errors go here and its input is empty.
  std::optional<int> output = {};
  bool own_group = false;  // Ctrl-C passes it by, and one signal reaches all that it starts.
};

struct Child {
  pid_t process = 0;
  int exec_error = 0;  // If not 0, the process is exiting. It must still be waited for.
};

// The child is killed when the calling thread ends, however it ends. `prepare` runs in the child,
// where only system calls are safe, and returns false if one failed.
template <class Prepare>
Child spawn(Launch launch, Prepare prepare) {
  const auto pointers_to = [](std::vector<std::string>& texts) {
    std::vector<char*> pointers;
    pointers.reserve(texts.size() + 1);
    for (std::string& text : texts) pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
  };
  const std::vector<char*> words = pointers_to(launch.words);
  const auto settings =
      launch.environment ? pointers_to(*launch.environment) : std::vector<char*>();

  Pipe errors;
  const pid_t parent = getpid();
  Child child{fork()};
  if (child.process < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + launch.program);
  }
  if (child.process == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    if (launch.own_group) setpgid(0, 0);
    if (launch.output) {
      dup2(*launch.output, STDOUT_FILENO);
      dup2(*launch.output, STDERR_FILENO);
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    }
    if (prepare() && (launch.directory.empty() || chdir(launch.directory.c_str()) == 0)) {
      execvpe(launch.program.c_str(), words.data(), launch.environment ? settings.data() : environ);
    }
    const int error = errno;
    _exit(write(errors.writing.get(), &error, sizeof error) > 0 ? 1 : 2);
  }
  errors.writing = {};
  while (read(errors.reading.get(), &child.exec_error, sizeof child.exec_error) < 0 &&
         errno == EINTR) {
  }
  return child;
}

inline Child spawn(Launch launch) {
  return spawn(std::move(launch), [] { return true; });
}

// Returns its wait status.
inline int await_exit(pid_t process) {
  int status = -1;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return status;
}

}  // namespace poolcheck::stress
