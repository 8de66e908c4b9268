// The reports of a survey, side by side.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

struct SurveyedPool {
  std::string name;
  std::optional<stress::Report> report;
  std::string failure;  // Why there is no report.
};

// A Markdown table, lined up to be read on a terminal too, with a line for each finding below it.
std::string matrix_text(const std::vector<SurveyedPool>& pools);

// {"format": 1, "pools": [{"name": ..., "report": ...} or {"name": ..., "failure": ...}]}
std::string matrix_json(const std::vector<SurveyedPool>& pools);

}  // namespace poolcheck::cli
