// The reference pool beside its peers. It takes Google Benchmark's options; names have the form
// LOAD/WORKERS/WORK/POOL, as in --benchmark_filter=quiet/2/.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "hogs.hpp"
#include "poolcheck/pool/cpu_count.hpp"
#include "registry.hpp"

namespace poolcheck::pool::bench {
namespace {

void run(benchmark::State& state, const Measure& measure, std::size_t workers, bool busy) {
  const Hogs hogs(busy ? available_cpus() : 0);
  // Beside busy threads, work that lasts a few time slices measures mostly how those fell. So a
  // run there is the mean of as many rounds as fill a fixed time.
  const auto least = std::chrono::milliseconds(busy ? 100 : 0);
  while (state.KeepRunning()) {
    const auto end = std::chrono::steady_clock::now() + least;
    double sum = 0;
    int rounds = 0;
    do {
      sum += measure(workers);
      ++rounds;
    } while (std::chrono::steady_clock::now() < end);
    state.SetIterationTime(sum / rounds);
  }
}

// Prints a Markdown table of medians, with the reference pool's lead over the best of the rest.
class Comparison : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&GetErrorStream(), context);
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.aggregate_name != "median") continue;
      const std::string& name = run.run_name.function_name;
      const std::size_t slash = name.rfind('/');
      rows_[name.substr(0, slash)][name.substr(slash + 1)] = run.GetAdjustedRealTime();
    }
  }

  void Finalize() override {
    std::puts("| Load/workers/work/pool | Time, ns | Lead | Peers, ns |\n|---|--:|--:|---|");
    for (const auto& [row, times] : rows_) {
      std::multimap<double, std::string> peers;
      for (const auto& [pool, time] : times) {
        if (!pool.starts_with(kReference)) peers.emplace(time, pool);
      }
      for (const auto& [form, ours] : times) {
        if (!form.starts_with(kReference)) continue;
        std::printf("| %s/%s | %.1f | ", row.c_str(), form.c_str(), ours);
        if (!peers.empty()) std::printf("%.2fx", peers.begin()->first / ours);
        std::printf(" |");
        for (const auto& [time, pool] : peers) std::printf(" %s %.0f", pool.c_str(), time);
        std::puts(" |");
      }
    }
  }

 private:
  std::map<std::string, std::map<std::string, double>> rows_;
};

}  // namespace

void add(const std::string& work, const std::string& pool, const Measure& measure) {
  for (const bool busy : {false, true}) {
    if (busy && work == "idle-cpu") continue;  // It reads the whole process's CPU time.
    for (const std::size_t workers : {2, 8}) {
      std::string name = busy ? "busy/" : "quiet/";
      name.append(std::to_string(workers)).append("/").append(work).append("/").append(pool);
      benchmark::RegisterBenchmark(name.c_str(), run, measure, workers, busy)
          ->UseManualTime()
          ->Iterations(1);
    }
  }
}

}  // namespace poolcheck::pool::bench

int main(int argc, char** argv) {
  using namespace poolcheck::pool::bench;
  // Interleaved, so that a change in the machine's load falls on every pool alike.
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  std::string runs = "--benchmark_repetitions=15";
  std::vector<char*> arguments(argv, argv + argc);
  arguments.insert(arguments.begin() + 1, {interleave.data(), runs.data()});
  int count = static_cast<int>(arguments.size());
  benchmark::Initialize(&count, arguments.data());
  if (benchmark::ReportUnrecognizedArguments(count, arguments.data())) return 2;

  add_reference();
  add_tbb();
  add_asio();
  add_eigen();
  add_qt();
  Comparison comparison;
  return benchmark::RunSpecifiedBenchmarks(&comparison) > 0 ? 0 : 2;
}
