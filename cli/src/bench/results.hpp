// What `poolcheck bench` found, and its three forms.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace poolcheck::cli {

struct Measurement {
  std::map<std::string, double> figures;  // By their names in the JSON.
  std::string failure;                    // "hung" or "crashed"; there are then no figures.
};

struct SpeedPoint {
  bool blocking = false;
  std::size_t task_microseconds = 0;
  std::size_t workers = 0;
  Measurement measured;
};

struct EndingPoint {
  std::string way;
  Measurement measured;
};

struct BenchResults {
  std::string pool;
  std::string variant;
  std::size_t cpus = 0;
  std::vector<SpeedPoint> speed;  // By kind, then task length, then workers.
  Measurement overload;
  std::vector<EndingPoint> endings;

  // Whether the pool neither hung nor crashed in any measurement.
  bool complete() const;
};

// The text and the page show the same tables.
struct BenchTable {
  std::string title;
  std::vector<std::vector<std::string>> rows;  // The first holds the headings.
};
std::vector<BenchTable> bench_tables(const BenchResults& results);
std::string bench_title(const BenchResults& results);

std::string bench_text(const BenchResults& results);
std::string bench_json(const BenchResults& results);
std::string bench_html(const BenchResults& results);

}  // namespace poolcheck::cli
