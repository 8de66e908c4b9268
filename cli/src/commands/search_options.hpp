// The options that say how to search.
#pragma once

#include <optional>
#include <string>

#include "commands/command.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// The options refer to this object, so it must stay where it is.
class SearchOptions {
 public:
  SearchOptions();

  // --time, --schedules, --seed, --jobs and --out.
  void add_budget_options(CLI::App& app);
  // Those and all the others.
  void add_options(CLI::App& app);

  // With the defaults filled in and the baseline read.
  stress::Options resolve() const;

  // The file given to --baseline, if any.
  Words baseline_files() const { return baseline_file_ ? Words{*baseline_file_} : Words{}; }

 private:
  void add_scope_options(CLI::App& app);
  void add_gate_options(CLI::App& app);

  stress::Options options_;
  std::optional<double> seconds_;
  std::optional<std::uint64_t> seed_;
  std::optional<std::string> baseline_file_;
};

}  // namespace poolcheck::cli
