// Code hosts want paths from the root of the repository, and a file for every finding.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

// The nearest folder, from here upwards, that holds .git; else $GITHUB_WORKSPACE; else here.
std::filesystem::path repository_root();

// Nothing if the file lies outside the repository.
std::optional<std::string> repository_path(const std::string& file);

// Where to pin a finding: its own place if that is in the repository, else the nearest caller that
// is, else the file that was checked, else its own place after all.
std::optional<stress::Frame> place_to_mark(const stress::Finding& finding,
                                           const stress::Report& report);

}  // namespace poolcheck::cli
