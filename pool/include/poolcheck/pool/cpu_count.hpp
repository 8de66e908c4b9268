// How many threads this process can really run at once, and where this one runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <string>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace poolcheck {
namespace pool {

inline std::size_t affinity_cpus() {
#ifdef __linux__
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
    return static_cast<std::size_t>(std::max(CPU_COUNT(&allowed), 1));
  }
#endif
  return std::max(std::thread::hardware_concurrency(), 1U);
}

// Always 0 where the system does not say.
inline int current_cpu() {
#ifdef __linux__
  return sched_getcpu();
#else
  return 0;
#endif
}

// Empty if it cannot be read. Uses stdio because <fstream> is slow to compile.
inline std::string read_kernel_file(const std::string& path) {
  std::string text(8192, '\0');
  std::FILE* file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return {};
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// Reads "QUOTA PERIOD", rounding up. No limit is spelt "max" in cgroup v2 and "-1" in v1.
inline std::optional<std::size_t> parse_cpu_quota(const std::string& text) {
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<std::size_t>((quota - 1) / period + 1);
}

// The tightest quota on this process's cgroup or any above it. `root` is the file system's root.
inline std::optional<std::size_t> cgroup_cpus(const std::string& root = {}) {
  std::optional<std::size_t> tightest;
  const std::string lines = read_kernel_file(root + "/proc/self/cgroup");
  // Each line is "ID:CONTROLLERS:PATH", and v2 names no controller.
  for (std::size_t start = 0, end = 0; start < lines.size(); start = end + 1) {
    end = std::min(lines.find('\n', start), lines.size());
    const std::size_t first = lines.find(':', start);
    const std::size_t second = first < end ? lines.find(':', first + 1) : end;
    if (second >= end) continue;
    const std::string controllers = lines.substr(first + 1, second - first - 1);
    const bool v2 = controllers.empty();
    if (!v2 && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;

    const std::string mount = root + (v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    std::string folder = mount + lines.substr(second + 1, end - second - 1);
    for (; folder.size() >= mount.size(); folder.resize(folder.rfind('/'))) {
      const auto cpus = parse_cpu_quota(v2 ? read_kernel_file(folder + "/cpu.max")
                                           : read_kernel_file(folder + "/cpu.cfs_quota_us") +
                                                 read_kernel_file(folder + "/cpu.cfs_period_us"));
      if (cpus && (!tightest || *cpus < *tightest)) tightest = cpus;
    }
  }
  return tightest;
}

}  // namespace pool

// The CPUs in this thread's affinity mask, or its cgroup's quota if that is less. At least 1.
inline std::size_t available_cpus() {
  const std::size_t allowed = pool::affinity_cpus();
  return std::min(allowed, pool::cgroup_cpus().value_or(allowed));
}

}  // namespace poolcheck
