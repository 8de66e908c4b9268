// What --write-baseline keeps of the file that it replaces.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// The file's entries, if it has any. Throws InputError if it holds something else than a baseline.
std::vector<stress::Finding> baseline_entries(const std::filesystem::path& file);

// Whether a known finding that this search misses may be taken for fixed. The report's list of
// stale entries already allows for --only, --skip, --fail-fast and the watchdog.
bool can_retire_entries(const stress::Options& options);

// The report's findings and the file's entries, less the retired ones.
std::string updated_baseline(const std::filesystem::path& file, stress::Report report,
                             const std::vector<std::string>& retired);

}  // namespace poolcheck::cli
