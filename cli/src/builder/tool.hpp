// Runs the compiler and its like.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace poolcheck::cli {

using Words = std::vector<std::string>;

inline Words operator+(Words left, const Words& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

struct ToolResult {
  bool succeeded = false;
  std::string output;  // Standard output and error together, up to a limit.
};

// Runs `command` in `directory` (empty: here), with no shell. Callable from any thread.
// Throws InputError if it cannot start, and Interrupted, having ended all its processes, on Ctrl-C.
ToolResult run_tool(const Words& command, const std::filesystem::path& directory = {});

// The absolute path of what a shell would run.
std::optional<std::filesystem::path> find_program(const std::string& name);

// Empty if it is not set.
std::string environment_variable(const char* name);

}  // namespace poolcheck::cli
