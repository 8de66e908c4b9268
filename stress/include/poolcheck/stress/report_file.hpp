// The JSON report and the baseline. docs/file-formats.md describes both.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// The whole report, so that read_report() gives it back. Invalid UTF-8 becomes U+FFFD.
std::string to_json(const Report& report);
// Throws InputError, with the cause, if the file is damaged.
Report read_report(const std::filesystem::path& file);

// What one run of the whole campaign would have reported. Throws InputError unless the reports are
// shards of one campaign, each given once. A missing shard makes a pass inconclusive.
Report merge(const std::vector<Report>& shards);

// Lists every finding of the report as known.
std::string to_baseline(const Report& report);
// The ids, for Options::baseline. Throws InputError, with the cause, if the file is damaged.
std::vector<std::string> read_baseline(const std::filesystem::path& file);

}  // namespace poolcheck::stress
