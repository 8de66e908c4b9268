// What GoogleTest printed. Its exit status is the same whichever test failed.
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

}  // namespace poolcheck::stress
