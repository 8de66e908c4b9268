#include "commands/search_options.hpp"

#include <random>
#include <sstream>

#include "poolcheck/pool/cpu_count.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {
namespace {

constexpr double kDefaultSeconds = 10;
constexpr double kMostSeconds = 365.0 * 24 * 60 * 60;
constexpr double kCiWatchdogSeconds = 600;
constexpr std::uint64_t kCiSchedules = 200'000;
constexpr std::uint64_t kCiSeed = 1;
constexpr std::uint32_t kDefaultBound = 2;
constexpr std::uint32_t kMaxShards = 100'000;

double parse_seconds(const std::string& text) {
  double seconds = 0;
  const char* const end = text.data() + text.size();
  if (std::from_chars(text.data(), end, seconds).ptr == end && seconds > 0 &&
      seconds <= kMostSeconds) {
    return seconds;
  }
  throw stress::InputError("--time needs a number of seconds, above 0 and up to a year, not '" +
                           text + "'");
}

stress::Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) {
    throw stress::InputError("--shard needs I/N, such as 2/8, not '" + text + "'");
  }
  const auto count = whole_number("N of --shard I/N", text.substr(slash + 1), 1U, kMaxShards);
  return {whole_number("I of --shard I/N", text.substr(0, slash), 1U, count), count};
}

// Names with commas between them. The option may be repeated.
void add_list(CLI::App& app, const std::string& option, const std::string& help,
              const std::function<void(const Words&)>& take) {
  const auto split = [=](const Words& values) {
    std::string text = join(values, " ");
    std::replace(text.begin(), text.end(), ',', ' ');
    const Words names = split_words(text);
    if (names.empty()) throw stress::InputError(option + " needs at least one name");
    take(names);
  };
  app.add_option_function<Words>(option, split, help)->type_name("LIST")->allow_extra_args(false);
}

void add_switch(CLI::App& app, const std::string& option, const std::string& help, bool& setting) {
  add_value(app, option, "on|off", help + (setting ? " (default on)" : " (default off)"),
            [option, &setting](const std::string& text) {
              if (text != "on" && text != "off") {
                throw stress::InputError(option + " needs on or off, not '" + text + "'");
              }
              setting = text == "on";
            });
}

}  // namespace

SearchOptions::SearchOptions() {
  options_.jobs = static_cast<unsigned>(std::min<std::size_t>(available_cpus(), stress::kMaxJobs));
}

void SearchOptions::add_budget_options(CLI::App& app) {
  app.option_defaults()->group("Budget");
  add_value(app, "--time", "SECONDS",
            "Search for this long (default 10, unless --schedules is set)",
            [this](const std::string& text) { seconds_ = parse_seconds(text); });
  add_value(app, "--schedules", "N", "Stop after this many schedules",
            [this](const std::string& text) {
              options_.schedules = whole_number<std::uint64_t>("--schedules", text, 1);
            });
  add_value(
      app, "--seed", "N", "Seed of the search (default: a new one, which is printed)",
      [this](const std::string& text) { seed_ = whole_number<std::uint64_t>("--seed", text, 0); });
  add_value(app, "-j,--jobs", "N", "Worker processes (default: one a core)",
            [this](const std::string& text) {
              options_.jobs = whole_number("--jobs", text, 1U, stress::kMaxJobs);
            });
  add_value(app, "--out", "DIR", "Folder for replay files (default poolcheck-out)",
            [this](const std::string& folder) { options_.out = folder; });
}

void SearchOptions::add_options(CLI::App& app) {
  add_budget_options(app);
  app.add_flag("--fail-fast", options_.fail_fast, "Stop at the first new finding");
  add_scope_options(app);
  add_gate_options(app);
}

void SearchOptions::add_scope_options(CLI::App& app) {
  app.option_defaults()->group("Scope");
  add_value(app, "--engine", "NAME", "controlled, tsan, native or all (default all)",
            [this](const std::string& text) {
              options_.engine = stress::engine_named(text);
              if (options_.engine || text == "all") return;
              throw stress::InputError("--engine needs controlled, tsan, native or all, not '" +
                                       text + "'");
            });
  add_list(app, "--faults", "The faults to inject, or none", [this](const Words& names) {
    options_.faults = names == Words{"none"} ? Words{} : names;
  });
  add_switch(app, "--memory-checks", "Look for races and freed memory", options_.memory_checks);
  add_switch(app, "--weak-memory", "Let loads read older stores, as C++ allows",
             options_.weak_memory);
  add_value(app, "--strategy", "NAME", "One search strategy instead of the portfolio",
            [this](const std::string& text) { options_.strategy = text; });
  add_list(app, "--variant", "Only these of the adapters that the code registers",
           [this](const Words& names) { options_.variants = names; });
  add_list(app, "--scenario", "Only these fixed scenarios, such as drill",
           [this](const Words& names) { options_.scenarios = names; });
  CLI::Option* exhaustive = app.add_flag_callback(
      "--exhaustive",
      [this] { options_.exhaustive_bound = options_.exhaustive_bound.value_or(kDefaultBound); },
      "Try every schedule up to a bound on preemptions");
  add_value(app, "--preemptions", "N", "That bound (default 2)", [this](const std::string& text) {
    options_.exhaustive_bound = whole_number<std::uint32_t>("--preemptions", text, 0);
  })->needs(exhaustive);
  add_list(app, "--only", "Judge only these invariants",
           [this](const Words& names) { options_.only = names; });
  add_list(app, "--skip", "Do not judge these invariants",
           [this](const Words& names) { options_.skip = names; });
}

void SearchOptions::add_gate_options(CLI::App& app) {
  app.option_defaults()->group("CI");
  app.add_flag("--ci", options_.deterministic,
               "The same findings on every run: seed 1 and " + counted(kCiSchedules, "schedule"));
  add_list(app, "--require", "Do not pass unless these invariants were exercised",
           [this](const Words& names) { options_.require = names; });
  add_value(app, "--baseline", "FILE", "Let the findings that this file lists pass",
            [this](const std::string& file) { baseline_file_ = file; });
  add_value(app, "--corpus", "DIR", "Retry the failures saved here first, and save new ones",
            [this](const std::string& folder) { options_.corpus = folder; });
  add_value(app, "--shard", "I/N", "Run part I of N of the --ci campaign",
            [this](const std::string& text) {
              options_.shard = parse_shard(text);
              options_.deterministic = true;  // Or the parts would not be of one campaign.
            });
}

stress::Options SearchOptions::resolve() const {
  stress::Options options = options_;
  std::optional<double> seconds = seconds_;
  if (options.deterministic) {
    options.seed = seed_.value_or(kCiSeed);
    if (!options.exhaustive_bound) options.schedules = options.schedules.value_or(kCiSchedules);
    seconds = seconds.value_or(kCiWatchdogSeconds);
  } else {
    options.seed = seed_.value_or(std::random_device{}() % 1'000'000);  // Short enough to type.
    if (!options.schedules) seconds = seconds.value_or(kDefaultSeconds);
  }
  options.time.reset();
  if (seconds) options.time.emplace(*seconds);
  if (baseline_file_) options.baseline = stress::read_baseline(*baseline_file_);
  return options;
}

}  // namespace poolcheck::cli
