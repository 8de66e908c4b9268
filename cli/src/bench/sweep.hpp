// Runs the program that an adapter was linked into, once for each measurement.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <set>
#include <string>

#include "bench/results.hpp"

namespace poolcheck::cli {

struct Sweep {
  std::string variant;            // Empty: the first.
  std::set<std::size_t> workers;  // Empty: powers of two, up to four times the CPUs.
  std::set<std::size_t> task_microseconds{0, 1, 10, 100, 1000};
  std::size_t milliseconds_a_point = 200;
};

// Leaves `pool` unset. Throws InputError if the program has no such variant.
BenchResults run_sweep(const std::filesystem::path& program, const Sweep& sweep,
                       const std::function<void(const std::string&)>& show_progress);

inline constexpr std::size_t kMaxBenchWorkers = 256;

}  // namespace poolcheck::cli
