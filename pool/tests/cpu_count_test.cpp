#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "gate.hpp"

namespace poolcheck {
namespace {

class PoolCpuCount : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }

  const std::string root_ = testing::TempDir() + "cgroup-" + std::to_string(getpid());
};

TEST_F(PoolCpuCount, TheTightestQuotaAboveTheProcessWins) {
  EXPECT_EQ(pool::cgroup_cpus(root_), std::nullopt);
  write("/proc/self/cgroup", "0::/a/b\n");
  write("/sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
  EXPECT_EQ(pool::cgroup_cpus(root_), std::nullopt);
  write("/sys/fs/cgroup/cpu.max", "800000 100000\n");
  write("/sys/fs/cgroup/a/cpu.max", "250000 100000\n");
  EXPECT_EQ(pool::cgroup_cpus(root_), 3U);
}

TEST_F(PoolCpuCount, ReadsVersionOneInAContainer) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\nnonsense\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(pool::cgroup_cpus(root_), std::nullopt);
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(pool::cgroup_cpus(root_), 1U);
}

TEST_F(PoolCpuCount, TheDefaultHonoursAffinity) {
  std::jthread([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(ThreadPool().workers(), 1U);
  });
}

}  // namespace
}  // namespace poolcheck
