// What GoogleTest and the runtime printed. An exit status or a signal does not say what failed.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

struct FailedTests {
  std::vector<std::string> names;  // "Suite.Name", each once, in order.
  std::optional<Frame> first_failure;
};

FailedTests failed_tests(std::string_view output);

// The runtime's last words before it aborted. Each is empty if it printed no such thing.
std::string failed_assertion(std::string_view output);    // The expression.
std::string uncaught_exception(std::string_view output);  // The type.

}  // namespace poolcheck::stress
