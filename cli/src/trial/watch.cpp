#include "trial/watch.hpp"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>

namespace poolcheck::trial {
namespace {

constexpr long kNanosecondsPerSecond = 1'000'000'000;
constexpr long kSampleNanoseconds = 1'000'000;
constexpr long kLongestSleepNanoseconds = 4'000'000;
constexpr int kQuietSamples = 30;
constexpr long kSpinNanoseconds = 60'000'000;

std::atomic<pid_t> counted_thread{0};
std::atomic<int> timed_waits{0};

void count_timed_wait() {
  if (gettid() == counted_thread) ++timed_waits;
}

long nanoseconds(const timespec& time) {
  constexpr long kMostSeconds = 9'000'000'000;  // "For ever" would overflow.
  return std::min(time.tv_sec, kMostSeconds) * kNanosecondsPerSecond + time.tv_nsec;
}

long now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return nanoseconds(time);
}

long others_processor_time() {
  return now(CLOCK_PROCESS_CPUTIME_ID) - now(CLOCK_THREAD_CPUTIME_ID);
}

int nap(long wanted) {
  count_timed_wait();
  const timespec length{0, std::min(wanted, kLongestSleepNanoseconds)};
  clock_nanosleep(CLOCK_MONOTONIC, 0, &length, nullptr);
  return 0;
}

// One letter for each thread, as ps shows it.
std::string thread_states() {
  std::string states;
  DIR* const folder = opendir("/proc/self/task");
  if (folder == nullptr) std::abort();
  while (const dirent* entry = readdir(folder)) {
    if (entry->d_name[0] == '.') continue;
    const int file =
        openat(dirfd(folder), (entry->d_name + std::string("/stat")).c_str(), O_RDONLY);
    std::array<char, 128> line{};
    if (read(file, line.data(), line.size() - 1) > 0) states += strrchr(line.data(), ')')[2];
    close(file);
  }
  closedir(folder);
  return states;
}

bool others_are_asleep() {
  const std::string states = thread_states();
  return std::count(states.begin(), states.end(), 'S') + 1 >= static_cast<long>(states.size());
}

}  // namespace

bool eventually(const std::function<bool()>& happened) {
  const long start = others_processor_time();
  for (int quiet = 0;
       quiet < kQuietSamples && others_processor_time() - start < kSpinNanoseconds;) {
    if (happened()) return true;
    nap(kSampleNanoseconds);
    if (others_are_asleep()) ++quiet;
  }
  return happened();
}

int timed_waits_of(pid_t thread) {
  counted_thread = thread;
  return timed_waits;
}

int thread_count() { return static_cast<int>(thread_states().size()); }

// A pool that polls would look as if it were asleep for good, so its sleeps are cut short. To a
// timed wait, that is a spurious wake-up.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

int nanosleep(const timespec* length, timespec* /*left*/) { return nap(nanoseconds(*length)); }
int usleep(useconds_t microseconds) { return nap(microseconds * 1000L); }
unsigned sleep(unsigned seconds) { return nap(seconds * kNanosecondsPerSecond); }

int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* deadline) {
  static const auto kReal = reinterpret_cast<decltype(&pthread_cond_clockwait)>(
      dlsym(RTLD_NEXT, "pthread_cond_clockwait"));
  count_timed_wait();
  const long soon = now(clock) + kLongestSleepNanoseconds;
  if (nanoseconds(*deadline) <= soon) return kReal(condition, mutex, clock, deadline);
  const timespec sooner{soon / kNanosecondsPerSecond, soon % kNanosecondsPerSecond};
  kReal(condition, mutex, clock, &sooner);
  return 0;
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace poolcheck::trial
