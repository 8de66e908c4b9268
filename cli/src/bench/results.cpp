#include "bench/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

struct BenchColumn {
  const char* heading;
  const char* figure;
};
using BenchRow = std::vector<std::string>;

BenchRow with_headings(BenchRow row, const std::vector<BenchColumn>& columns) {
  for (const BenchColumn& column : columns) row.emplace_back(column.heading);
  return row;
}

BenchRow with_figures(BenchRow row, const std::vector<BenchColumn>& columns,
                      const Measurement& measured) {
  for (const BenchColumn& column : columns) {
    const auto found = measured.figures.find(column.figure);
    if (found == measured.figures.end()) {
      row.push_back(measured.failure.empty() ? "-" : measured.failure);
    } else if (const double value = found->second; value < 100 && value != std::floor(value)) {
      row.push_back(fmt::format("{:.1f}", value));
    } else {
      row.push_back(grouped(std::llround(value)));
    }
  }
  return row;
}

nlohmann::ordered_json with_measurement(nlohmann::ordered_json object,
                                        const Measurement& measured) {
  for (const auto& [name, value] : measured.figures) {
    object[name] = value;
    if (value == std::floor(value)) object[name] = std::llround(value);
  }
  if (!measured.failure.empty()) object["failure"] = measured.failure;
  return object;
}

const char* kind_of(const SpeedPoint& point) { return point.blocking ? "blocking" : "cpu"; }

}  // namespace

bool BenchResults::complete() const {
  const auto taken = [](const auto& point) { return point.measured.failure.empty(); };
  return overload.failure.empty() && std::all_of(speed.begin(), speed.end(), taken) &&
         std::all_of(endings.begin(), endings.end(), taken);
}

std::vector<BenchTable> bench_tables(const BenchResults& results) {
  const std::vector<BenchColumn> speed_columns = {
      {"tasks/s", "tasks_per_second"}, {"p50 us", "latency_p50_us"}, {"p99 us", "latency_p99_us"}};
  BenchTable speed{"Throughput with a backlog, and time from submit to start with none",
                   {with_headings({"kind", "task us", "workers"}, speed_columns)}};
  for (const SpeedPoint& point : results.speed) {
    speed.rows.push_back(
        with_figures({kind_of(point), grouped(point.task_microseconds), grouped(point.workers)},
                     speed_columns, point.measured));
  }

  const std::vector<BenchColumn> overload_columns = {{"offered", "offered"},
                                                     {"queued", "queued"},
                                                     {"held back", "held_back"},
                                                     {"refused", "refused"},
                                                     {"dropped", "dropped"},
                                                     {"run by caller", "run_by_caller"},
                                                     {"bytes a queued task", "bytes_per_task"}};
  const BenchTable overload{
      "Overload, with every worker held",
      {with_headings({}, overload_columns), with_figures({}, overload_columns, results.overload)}};

  const std::vector<BenchColumn> ending_columns = {{"accepted", "accepted"},
                                                   {"run", "run"},
                                                   {"lost", "lost"},
                                                   {"ended late", "ended_late"},
                                                   {"unresolved futures", "unresolved_futures"},
                                                   {"ms", "milliseconds"}};
  BenchTable endings{"Closing with a backlog; the destructor follows each call",
                     {with_headings({"way"}, ending_columns)}};
  for (const EndingPoint& point : results.endings) {
    endings.rows.push_back(with_figures({point.way}, ending_columns, point.measured));
  }
  return {speed, overload, endings};
}

std::string bench_title(const BenchResults& results) {
  return printable(fmt::format("{} ({}), on {} CPU{}", results.pool, results.variant, results.cpus,
                               results.cpus == 1 ? "" : "s"));
}

std::string bench_text(const BenchResults& results) {
  std::string text = bench_title(results) + '\n';
  for (const BenchTable& table : bench_tables(results)) {
    std::vector<std::size_t> widths(table.rows.front().size());
    for (const BenchRow& row : table.rows) {
      for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
    }
    text += '\n' + table.title + '\n';
    for (const BenchRow& row : table.rows) {
      for (std::size_t i = 0; i < row.size(); ++i)
        text += fmt::format("  {:>{}}", row[i], widths[i]);
      text += '\n';
    }
  }
  return text;
}

std::string bench_json(const BenchResults& results) {
  using Json = nlohmann::ordered_json;
  Json all = {
      {"format", 1}, {"pool", results.pool}, {"variant", results.variant}, {"cpus", results.cpus}};
  for (const SpeedPoint& point : results.speed) {
    all["speed"].push_back(with_measurement({{"kind", kind_of(point)},
                                             {"task_us", point.task_microseconds},
                                             {"workers", point.workers}},
                                            point.measured));
  }
  all["overload"] = with_measurement(Json::object(), results.overload);
  for (const EndingPoint& point : results.endings) {
    all["closing"].push_back(with_measurement({{"way", point.way}}, point.measured));
  }
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace poolcheck::cli
