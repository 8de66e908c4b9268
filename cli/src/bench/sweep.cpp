#include "bench/sweep.hpp"
#include "poolcheck/pool/cpu_count.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "builder/builder.hpp"
#include "builder/tool.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

// The other side is properties/bench/main.cpp.
class BenchProgram {
 public:
  BenchProgram(std::filesystem::path program, std::size_t patience_seconds)
      : program_(std::move(program)), patience_seconds_(patience_seconds) {}

  Words list(const std::string& what, std::size_t variant = 0) const {
    const ToolResult result = run(what, {variant});
    if (!result.succeeded) throw stress::InputError("the adapter's program fails as it starts");
    return answers_in(result.output);
  }

  Measurement measure(const std::string& what, const std::vector<std::size_t>& numbers) const {
    const ToolResult result = run(what, numbers);
    const Words answers = answers_in(result.output);
    if (!result.succeeded || answers.empty()) {
      return {{}, !answers.empty() && answers.back() == "hung" ? "hung" : "crashed"};
    }
    Measurement measured;
    for (const std::string& answer : answers) {
      const std::size_t space = answer.find(' ');
      measured.figures[answer.substr(0, space)] = std::stod(answer.substr(space + 1)) / 1000;
    }
    return measured;
  }

 private:
  ToolResult run(const std::string& what, const std::vector<std::size_t>& numbers) const {
    Words command = {program_, std::to_string(patience_seconds_), what};
    for (const std::size_t number : numbers) command.push_back(std::to_string(number));
    return run_tool(command);
  }

  static Words answers_in(const std::string& output) {
    constexpr std::string_view kMark = "poolcheck-bench: ";
    Words answers;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(kMark)) answers.push_back(line.substr(kMark.size()));
    }
    return answers;
  }

  std::filesystem::path program_;
  std::size_t patience_seconds_;
};

std::size_t choose_bench_variant(const Words& names, const std::string& wanted) {
  if (names.empty()) throw stress::InputError("no adapter is registered with POOLCHECK_POOL");
  const auto found = wanted.empty() ? names.begin() : std::find(names.begin(), names.end(), wanted);
  if (found == names.end()) {
    throw stress::InputError(
        fmt::format("there is no variant '{}'; there are '{}'", wanted, fmt::join(names, "', '")));
  }
  return static_cast<std::size_t>(found - names.begin());
}

}  // namespace

BenchResults run_sweep(const std::filesystem::path& path, const Sweep& sweep,
                       const std::function<void(const std::string&)>& show_progress) {
  BenchResults results;
  results.cpus = available_cpus();
  std::set<std::size_t> counts = sweep.workers;
  if (counts.empty()) {
    for (std::size_t n = 1; n <= std::min(4 * results.cpus, kMaxBenchWorkers); n *= 2)
      counts.insert(n);
  }
  // Enough for a pool that runs the three shortest possible rounds one task at a time.
  const std::size_t slowest_round =
      *counts.rbegin() * *sweep.task_microseconds.rbegin() / 1'000'000;
  const BenchProgram program(path, 5 + 4 * slowest_round +
                                       *counts.rbegin() * sweep.milliseconds_a_point / 2000 +
                                       sweep.milliseconds_a_point / 1000);

  const Words variants = program.list("variants");
  const std::size_t variant = choose_bench_variant(variants, sweep.variant);
  results.variant = variants[variant];

  for (const bool blocking : {false, true}) {
    for (const std::size_t length : sweep.task_microseconds) {
      if (blocking && length == 0) continue;
      for (const std::size_t workers : counts) {
        show_progress(fmt::format("timing {} us tasks on {} workers", length, workers));
        results.speed.push_back(
            {blocking, length, workers,
             program.measure("speed", {variant, workers, blocking ? 1U : 0U, length,
                                       sweep.milliseconds_a_point * 1000})});
      }
    }
  }
  show_progress("overloading, then closing");
  results.overload = program.measure("overload", {variant});
  for (const std::string& way : program.list("endings", variant)) {
    results.endings.push_back({way, program.measure("ending", {variant, results.endings.size()})});
  }
  return results;
}

}  // namespace poolcheck::cli
