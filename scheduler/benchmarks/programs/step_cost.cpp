// 6,000 rounds of lock, add and unlock, shared among a number of threads, beside a heap block that
// is never touched. The arguments are the number of threads and the block's size in KiB.
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

int main(int /*count*/, char** arguments) {
  const int threads = std::atoi(arguments[1]);
  void* volatile untouched = std::malloc(std::atol(arguments[2]) << 10);
  std::mutex mutex;
  std::atomic<int> rounds{0};
  std::vector<std::thread> all(threads);
  for (std::thread& thread : all) {
    thread = std::thread([&] {
      for (int round = 0; round < 6000 / threads; ++round) {
        const std::lock_guard lock(mutex);
        ++rounds;
      }
    });
  }
  for (std::thread& thread : all) thread.join();
  std::free(untouched);
}
