// Sends a report wherever the command line asks: to the terminal, to files, to GitHub.
#pragma once

#include <map>
#include <set>
#include <string>

#include "commands/command.hpp"
#include "formats/formats.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// Throws InputError now, rather than at the first finding, if files cannot be made in the folder.
void check_output_folder(const std::filesystem::path& folder);

// As Outputs::check_paths, for a command with outputs of its own.
void check_output_paths(const Words& inputs, const std::map<std::string, std::string>& by_option);

// The options and the observer refer to this object, so it must stay where it is.
class Outputs {
 public:
  void add_options(CLI::App& app);

  // Throws InputError now, before a long search, for a file that cannot be written or that is one
  // of the inputs or of the other outputs. Only --write-baseline may replace a baseline.
  void check_paths(const Words& inputs, const Words& baselines = {}) const;

  // Shows progress, prints each finding as it comes, and stops the search on Ctrl-C.
  stress::Observer observer();

  // Prints what has not been printed, and writes the files. If one fails, it writes the others and
  // then throws InputError. A baseline that is written loses entries only with `retire_stale`.
  void deliver(const stress::Report& report, bool retire_stale = false);

 private:
  void add_file_option(CLI::App& app, const Format& format);
  void print_report_part(const std::string& text) const;
  void print_finding(const stress::Finding& finding);

  std::map<const Format*, std::string> files_;
  bool github_ = false;
  bool all_steps_ = false;
  std::set<std::string> printed_;
};

}  // namespace poolcheck::cli
