// The results as one self-contained HTML page, with plots in SVG.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <kainjow/mustache.hpp>
#include <map>
#include <set>

#include "bench/results.hpp"

namespace poolcheck::cli {
namespace {

namespace mustache = kainjow::mustache;

constexpr const char* kBenchPage = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{{title}}</title>
<style>
:root { color-scheme: light dark; }
body { font: 15px system-ui, sans-serif; max-width: 1000px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.4em; } h2, figcaption { font-size: 1em; font-weight: 600; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(340px, 1fr)); gap: 1.5em; }
figure { margin: 0; }
svg text { fill: currentColor; font-size: 12px; }
svg line { stroke: #8884; }
polyline { fill: none; stroke: currentColor; stroke-width: 2; } circle { fill: currentColor; }
.s0 { color: #2f7fd1; } .s1 { color: #d9730d; } .s2 { color: #1c9a6c; }
.s3 { color: #b35fc9; } .s4 { color: #d6455d; } .s5 { color: #888; }
.key { margin-right: 1em; white-space: nowrap; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
td, th { text-align: right; padding: .2em .9em; border-bottom: 1px solid #8884; }
</style>
<h1>{{title}}</h1>
<div class="plots">{{#plots}}
<figure><figcaption>{{caption}}</figcaption>
<svg viewBox="0 0 460 260" role="img" aria-label="{{caption}}">
{{#levels}}<line x1="50" x2="450" y1="{{at}}" y2="{{at}}"/>
<text x="44" y="{{at}}" dy="4" text-anchor="end">{{label}}</text>{{/levels}}
{{#columns}}<text x="{{at}}" y="238" text-anchor="middle">{{label}}</text>{{/columns}}
<text x="250" y="255" text-anchor="middle">workers</text>
{{#series}}<g class="s{{colour}}"><polyline points="{{#dots}}{{x}},{{y}} {{/dots}}"/>
{{#dots}}<circle cx="{{x}}" cy="{{y}}" r="3.5"><title>{{value}}</title></circle>{{/dots}}</g>{{/series}}
</svg>
{{#series}}<span class="key"><span class="s{{colour}}">&#9679;</span> {{length}} &micro;s tasks</span> {{/series}}
</figure>{{/plots}}
</div>
{{#tables}}<h2>{{caption}}</h2>
<table><tr>{{#headings}}<th>{{.}}</th>{{/headings}}</tr>
{{#rows}}<tr>{{#cells}}<td>{{.}}</td>{{/cells}}</tr>
{{/rows}}</table>
{{/tables}}
</html>
)";

// Values by task length and then by workers.
using Curves = std::map<std::size_t, std::map<std::size_t, double>>;

std::string power_of_ten(int exponent) {
  if (exponent >= 6) return fmt::format("{:g}M", std::pow(10, exponent - 6));
  if (exponent >= 3) return fmt::format("{:g}k", std::pow(10, exponent - 3));
  return fmt::format("{:g}", std::pow(10, exponent));
}

// The vertical axis is logarithmic. The worker counts are evenly spaced.
mustache::data plot_of(const std::string& caption, const Curves& curves) {
  std::set<std::size_t> counts;
  std::set<double> logarithms;
  for (const auto& [length, curve] : curves) {
    for (const auto& [workers, value] : curve) {
      counts.insert(workers);
      logarithms.insert(std::log10(value));
    }
  }
  const int low = static_cast<int>(std::floor(*logarithms.begin()));
  const int high = static_cast<int>(std::floor(*logarithms.rbegin())) + 1;
  const auto y_of = [&](double logarithm) {
    return fmt::format("{:.1f}", 220 - 205 * (logarithm - low) / (high - low));
  };
  const auto x_of = [&](std::size_t workers) {
    const auto place =
        static_cast<std::size_t>(std::distance(counts.begin(), counts.find(workers)));
    return std::to_string(50 + 200 * (2 * place + 1) / counts.size());
  };

  mustache::list levels;
  for (int exponent = low; exponent <= high; ++exponent) {
    levels.emplace_back(
        mustache::object{{"at", y_of(exponent)}, {"label", power_of_ten(exponent)}});
  }
  mustache::list columns;
  for (const std::size_t workers : counts) {
    columns.emplace_back(
        mustache::object{{"at", x_of(workers)}, {"label", std::to_string(workers)}});
  }
  mustache::list series;
  for (const auto& [length, curve] : curves) {
    mustache::list dots;
    for (const auto& [workers, value] : curve) {
      dots.emplace_back(mustache::object{{"x", x_of(workers)},
                                         {"y", y_of(std::log10(value))},
                                         {"value", fmt::format("{:.1f}", value)}});
    }
    // Counted from the longest, since only some plots have empty tasks.
    const std::size_t colour = (curves.size() - series.size() - 1) % 6;
    series.emplace_back(mustache::object{
        {"colour", std::to_string(colour)}, {"length", std::to_string(length)}, {"dots", dots}});
  }
  return mustache::object{
      {"caption", caption}, {"levels", levels}, {"columns", columns}, {"series", series}};
}

mustache::list plots_of(const BenchResults& results) {
  mustache::list plots;
  for (const auto& [figure, caption] : {std::pair("tasks_per_second", "tasks a second"),
                                        std::pair("latency_p50_us", "median submit to start, µs"),
                                        std::pair("latency_p99_us", "99th percentile, µs")}) {
    for (const bool blocking : {false, true}) {
      Curves curves;
      for (const SpeedPoint& point : results.speed) {
        const auto found = point.measured.figures.find(figure);
        if (point.blocking == blocking && found != point.measured.figures.end() &&
            found->second > 0) {
          curves[point.task_microseconds][point.workers] = found->second;
        }
      }
      if (curves.empty()) continue;
      plots.push_back(
          plot_of(std::string(blocking ? "Blocking: " : "CPU-bound: ") + caption, curves));
    }
  }
  return plots;
}

}  // namespace

std::string bench_html(const BenchResults& results) {
  const auto cells = [](const std::vector<std::string>& row) {
    return mustache::list(row.begin(), row.end());
  };
  mustache::list tables;
  for (const BenchTable& table : bench_tables(results)) {
    mustache::list rows;
    for (std::size_t i = 1; i < table.rows.size(); ++i)
      rows.emplace_back("cells", cells(table.rows[i]));
    tables.emplace_back(mustache::object{
        {"caption", table.title}, {"headings", cells(table.rows.front())}, {"rows", rows}});
  }
  return mustache::mustache(kBenchPage)
      .render(mustache::object{
          {"title", bench_title(results)}, {"plots", plots_of(results)}, {"tables", tables}});
}

}  // namespace poolcheck::cli
