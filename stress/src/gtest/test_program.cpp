// A test program calls the command rather than linking the supervisor. So it needs no other
// library, and its replay files are the command's own.
#include "poolcheck/stress/test_program.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>

#include "poolcheck/properties/invariant.hpp"
#include "poolcheck/scheduler/host.hpp"
#include "poolcheck/stress/spawn.hpp"
#include "search/verdict.hpp"
#include "worker/worker.hpp"

namespace poolcheck::detail {
namespace {

// In a build tree and in an installation alike, bin/ is beside this library's folder.
std::filesystem::path command_path() {
  static const char kInThisLibrary = 0;
  Dl_info library{};
  dladdr(&kInThisLibrary, &library);
  return std::filesystem::canonical(library.dli_fname).parent_path().parent_path() /
         "bin/poolcheck";
}

// Without what would make every schedule shard, repeat or write a report of its own.
std::vector<std::string> environment_for_one_test() {
  std::vector<std::string> settings;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("GTEST_") && !text.starts_with("XML_OUTPUT_FILE=") &&
        !text.starts_with("TEST_PREMATURE_EXIT_FILE=")) {
      settings.emplace_back(text);
    }
  }
  return settings;
}

CommandResult capture(const std::vector<std::string>& words) {
  CommandResult result{.output = "cannot run " + words.front()};
  stress::Pipe pipe;
  const stress::Child child = stress::spawn({.program = words.front(),
                                             .words = words,
                                             .environment = environment_for_one_test(),
                                             .output = pipe.writing.get()});
  pipe.writing = {};

  std::string output;
  std::array<char, 4096> block;
  while (const ssize_t size = read(pipe.reading.get(), block.data(), block.size())) {
    if (size < 0 && errno != EINTR) break;
    if (size > 0) output.append(block.data(), static_cast<std::size_t>(size));
  }
  const int status = stress::await_exit(child.process);
  if (child.exec_error == 0 && WIFEXITED(status)) result.status = WEXITSTATUS(status);
  if (!output.empty()) result.output = std::move(output);
  return result;
}

}  // namespace

bool is_under_control() { return std::getenv(scheduler::kControlVariable) != nullptr; }

CommandResult run_poolcheck(const char* subcommand, const std::string& test,
                            const std::vector<std::string>& options) {
  std::vector<std::string> words = {command_path(), subcommand,
                                    "--exe",        std::filesystem::read_symlink("/proc/self/exe"),
                                    "--ci",         "--fail-fast"};
  if (std::ranges::count(options, "--out") == 0)
    words.insert(words.end(), {"--out", "poolcheck-out/" + test});
  words.insert(words.end(), options.begin(), options.end());
  words.insert(words.end(), {"--", "--gtest_filter=" + test, "--gtest_also_run_disabled_tests",
                             "--gtest_brief=1", "--gtest_catch_exceptions=0"});
  CommandResult result = capture(words);
  constexpr int kInconclusive = 3;
  result.not_exercised = result.status == kInconclusive &&
                         (result.output.find(stress::kRequiredButMissed) != std::string::npos ||
                          result.output.find(stress::kTestSkipsItself) != std::string::npos);
  return result;
}

void drive_as_worker(const PoolTable& pool) {
  register_pool(pool);
  stress::serve_as_pool();
}

std::vector<std::string> invariant_names() {
  std::vector<std::string> names;
  for (const properties::InvariantInfo& info : properties::invariants())
    names.emplace_back(info.name);
  return names;
}

}  // namespace poolcheck::detail
