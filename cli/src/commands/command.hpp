// A subcommand is a source file with one of these functions, and a line in main.cpp.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <charconv>
#include <functional>
#include <limits>
#include <string>

#include "builder/tool.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

enum ExitStatus : int { kHeld = 0, kViolated = 1, kBadInput = 2, kInconclusive = 3 };

inline ExitStatus exit_status(stress::Verdict verdict) {
  if (verdict == stress::Verdict::inconclusive) return kInconclusive;
  return verdict == stress::Verdict::held ? kHeld : kViolated;
}

// Does the work, given the words after `--`. Throws InputError to exit with kBadInput.
using Action = std::function<int(const Words& trailing)>;

// Each declares its options on `app`. What it returns is called once they have been parsed.
Action define_check(CLI::App& app);
Action define_init(CLI::App& app);
Action define_survey(CLI::App& app);
Action define_list(CLI::App& app);
Action define_explain(CLI::App& app);
Action define_run(CLI::App& app);
Action define_replay(CLI::App& app);
Action define_merge(CLI::App& app);
Action define_bench(CLI::App& app);
Action define_manual(CLI::App& app);

// Decimal only, and with no wrapping around: CLI11 would take -1 for the largest number.
template <typename Number>
Number whole_number(const std::string& option, const std::string& text, Number least,
                    Number most = std::numeric_limits<Number>::max()) {
  Number number{};
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  if (error != std::errc() || stop != end || number < least || number > most) {
    throw stress::InputError(option + " needs a whole number from " + grouped(least) + " to " +
                             grouped(most) + ", not '" + text + "'");
  }
  return number;
}

// An option with one value, which `take` checks and stores.
inline CLI::Option* add_value(CLI::App& app, const std::string& option, const std::string& value,
                              const std::string& help,
                              const std::function<void(const std::string&)>& take) {
  return app.add_option_function<std::string>(option, take, help)->type_name(value);
}

}  // namespace poolcheck::cli
