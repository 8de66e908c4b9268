// The report as people read it, on a terminal or in a test's log.
#pragma once

#include <cstddef>
#include <string>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

struct TextStyle {
  bool color = false;
  std::size_t width = 100;
  std::size_t max_rows = 60;          // Of an interleaving. The rows that explain the bug stay.
  std::string command = "poolcheck";  // How to call this program, ready for a shell.
};

// The broken promise, the scenario, the interleaving and the replay command.
std::string finding_text(const stress::Finding& finding, const TextStyle& style = {});

// What was covered, then the verdict.
std::string summary_text(const stress::Report& report, const TextStyle& style = {});

// Every finding, then the summary.
std::string report_text(const stress::Report& report, const TextStyle& style = {});

}  // namespace poolcheck::cli
