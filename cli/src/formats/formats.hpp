// The files that a report can be written as. A new format is a source file and a line in formats().
#pragma once

#include <string>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

struct Format {
  const char* option;  // Takes the file's path.
  const char* help;
  std::string (*render)(const stress::Report&);
};

const std::vector<Format>& formats();

std::string to_junit(const stress::Report& report);
std::string to_sarif(const stress::Report& report);
std::string to_markdown(const stress::Report& report);
std::string to_html(const stress::Report& report);
std::string to_perfetto(const stress::Report& report);

// Workflow commands that make GitHub Actions mark the lines at fault.
std::string to_annotations(const stress::Report& report);

}  // namespace poolcheck::cli
