#include "findings/test_output.hpp"

#include <algorithm>
#include <charconv>

namespace poolcheck::stress {
namespace {

// From "/src/a_test.cpp:12".
std::optional<Frame> place_in(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  Frame frame{"", std::string(text.substr(0, colon)), 0};
  std::from_chars(text.data() + colon + 1, text.data() + text.size(), frame.line);
  return frame.line == 0 ? std::nullopt : std::optional(frame);
}

// What lies between the last `opening` and the last `closing` on its line.
std::string_view last_between(std::string_view output, std::string_view opening,
                              std::string_view closing) {
  const std::size_t begin = output.rfind(opening);
  if (begin == std::string_view::npos) return {};
  std::string_view line = output.substr(begin + opening.size());
  line = line.substr(0, line.find('\n'));
  const std::size_t end = line.rfind(closing);
  return end == std::string_view::npos ? std::string_view() : line.substr(0, end);
}

}  // namespace

std::string failed_assertion(std::string_view output) {
  // glibc opens the quotation with ` and libstdc++ with '.
  const std::string_view quoted = last_between(output, ": Assertion ", "' failed.");
  return std::string(quoted.substr(quoted.empty() ? 0 : 1));
}

std::string uncaught_exception(std::string_view output) {
  return std::string(last_between(output, "terminate called after throwing an instance of '", "'"));
}

FailedTests failed_tests(std::string_view output) {
  constexpr std::string_view kFailed = "[  FAILED  ] ", kFailure = ": Failure";
  FailedTests failed;
  while (!output.empty()) {
    std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(line.size() + 1, output.size()));
    if (line.ends_with(kFailure) && !failed.first_failure) {
      failed.first_failure = place_in(line.substr(0, line.size() - kFailure.size()));
    }
    if (!line.starts_with(kFailed)) continue;
    line.remove_prefix(kFailed.size());
    const std::string name(line.substr(0, line.find_first_of(" ,")));
    // The summary's "2 tests, listed below" has no dot.
    if (name.find('.') != std::string::npos && std::ranges::count(failed.names, name) == 0) {
      failed.names.push_back(name);
    }
  }
  if (failed.first_failure && !failed.names.empty())
    failed.first_failure->function = failed.names.front();
  return failed;
}

}  // namespace poolcheck::stress
