#include "formats/formats.hpp"

#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {

const std::vector<Format>& formats() {
  static const std::vector<Format> all = {
      {"--json", "Write the whole report as JSON", stress::to_json},
      {"--junit", "Write JUnit XML, with a test case for each invariant", to_junit},
      {"--sarif", "Write SARIF 2.1.0, for code scanning", to_sarif},
      {"--markdown", "Write a summary in Markdown", to_markdown},
      {"--html", "Write a page that draws each finding, beside its source", to_html},
      {"--perfetto", "Write a trace that Perfetto opens", to_perfetto},
  };
  return all;
}

}  // namespace poolcheck::cli
