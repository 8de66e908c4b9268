#include "commands/outputs.hpp"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <random>

#include "builder/flags.hpp"
#include "builder/interrupt.hpp"
#include "commands/baseline.hpp"
#include "commands/terminal.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {
namespace {

constexpr Format kBaseline = {"--write-baseline", "Add every finding to this baseline",
                              stress::to_baseline};

[[noreturn]] void refuse_to_write(const std::filesystem::path& path, const std::string& cause) {
  throw stress::InputError("cannot write " + path.string() + ": " + cause);
}

// Missing folders will be made, so the nearest one that exists decides.
void require_room(std::filesystem::path folder, const std::filesystem::path& wanted) {
  std::error_code ignored;
  while (!exists(folder, ignored)) folder = folder.parent_path();
  if (!is_directory(folder)) refuse_to_write(wanted, folder.string() + " is not a folder");
  if (access(folder.c_str(), W_OK | X_OK) != 0) refuse_to_write(wanted, strerror(errno));
}

void require_writable(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!file.has_filename() || is_directory(file, ignored))
    refuse_to_write(file, "it is not a file's name");
  if (exists(file, ignored) && !is_regular_file(file, ignored)) return;  // A pipe or a device.
  require_room(absolute(file).parent_path(), file);
}

// Other steps' text may be there already, so this file alone is not replaced.
void append_step_summary(const stress::Report& report) {
  const std::string path = environment_variable("GITHUB_STEP_SUMMARY");
  if (path.empty()) return;
  std::ofstream file(path, std::ios::app);
  if (!(file << to_markdown(report) << std::flush)) {
    throw stress::InputError("cannot write " + path + ": " + strerror(errno));
  }
}

}  // namespace

void Outputs::add_options(CLI::App& app) {
  app.option_defaults()->group("Reports");
  for (const Format& format : formats()) add_file_option(app, format);
  add_file_option(app, kBaseline);
  app.add_flag("--github", github_, "Print GitHub annotations and add to the step summary");
  app.add_flag("--all-steps", all_steps_, "Print long interleavings and outputs in full");
}

void Outputs::add_file_option(CLI::App& app, const Format& format) {
  add_value(app, format.option, "FILE", format.help,
            [this, &format](const std::string& file) { files_[&format] = file; });
}

void Outputs::check_paths(const Words& inputs, const Words& baselines) const {
  std::map<std::string, std::string> by_option;
  for (const auto& [format, file] : files_) by_option[format->option] = file;
  check_output_paths(inputs, by_option);
  by_option.erase(kBaseline.option);
  check_output_paths(baselines, by_option);
  if (files_.contains(&kBaseline)) baseline_entries(files_.at(&kBaseline));
}

void check_output_folder(const std::filesystem::path& folder) {
  require_room(std::filesystem::current_path() / folder, folder);
}

void check_output_paths(const Words& inputs, const std::map<std::string, std::string>& by_option) {
  const auto identity = [](const std::string& file) {
    std::error_code ignored;
    return weakly_canonical(std::filesystem::current_path() / file, ignored);
  };
  std::set<std::filesystem::path> taken;
  for (const std::string& input : inputs) taken.insert(identity(input));
  for (const auto& [option, file] : by_option) {
    require_writable(file);
    // As when the option's own value is left out, and it takes the next word.
    const bool is_code = file_kind(file) != FileKind::unknown;
    if (is_code || !taken.insert(identity(file)).second) {
      const char* reason = is_code ? "is named like code" : "this command also reads or writes";
      throw stress::InputError(join({option, " would overwrite ", file, ", which ", reason}, ""));
    }
  }
}

stress::Observer Outputs::observer() {
  return {show_progress, [this](const stress::Finding& finding) { print_finding(finding); },
          &interrupt_flag()};
}

void Outputs::deliver(const stress::Report& report, bool retire_stale) {
  for (const stress::Finding& finding : report.findings) print_finding(finding);
  print_report_part(summary_text(report, terminal_style()));
  if (github_) print(to_annotations(report));

  Words failures;
  const auto attempt = [&](const std::function<void()>& write) {
    try {
      write();
    } catch (const stress::InputError& error) {
      failures.emplace_back(error.what());
    }
  };
  for (const auto& entry : files_) {
    // The findings of a search that was cut short would pass for the whole list.
    const bool is_partial = report.interrupted || report.verdict == stress::Verdict::inconclusive;
    if (entry.first == &kBaseline && is_partial) {
      print_error("poolcheck: the search was not complete, so the baseline is left as it was\n");
      continue;
    }
    const Words retired = retire_stale ? report.stale_baseline + broad_entries(report) : Words{};
    attempt([&] {
      stress::write_atomically(entry.second, entry.first == &kBaseline
                                                 ? updated_baseline(entry.second, report, retired)
                                                 : entry.first->render(report));
    });
  }
  if (github_) attempt([&] { append_step_summary(report); });
  if (!failures.empty()) throw stress::InputError(join(failures, "\n"));
}

// GitHub's runner would obey a workflow command in the program's output or in an exception's text.
void Outputs::print_report_part(const std::string& text) const {
  if (!github_) return print(text);
  std::random_device random;
  const std::string token = "poolcheck" + std::to_string(random()) + std::to_string(random());
  print("::stop-commands::" + token + "\n" + text + "::" + token + "::\n");
}

void Outputs::print_finding(const stress::Finding& finding) {
  if (!printed_.insert(finding.id).second) return;
  TextStyle style = terminal_style();
  if (all_steps_) style.max_rows = std::numeric_limits<std::size_t>::max();
  print_report_part(finding_text(finding, style));
}

}  // namespace poolcheck::cli
