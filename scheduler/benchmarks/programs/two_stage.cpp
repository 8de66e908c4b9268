// Each writer fills two stages under two locks, and a reader expects the second once it has seen
// the first. The argument is the number of threads.
#include <cstdlib>
#include <mutex>
#include <thread>
#include <vector>

struct Stage {
  std::mutex mutex;
  bool filled = false;
};
Stage first;
Stage second;

int main(int /*count*/, char** arguments) {
  std::vector<std::thread> all(std::atoi(arguments[1]) - 1);
  for (std::thread& writer : all) {
    writer = std::thread([] {
      {
        const std::lock_guard lock(first.mutex);
        first.filled = true;
      }
      const std::lock_guard lock(second.mutex);
      second.filled = true;
    });
  }
  all.emplace_back([] {
    {
      const std::lock_guard lock(first.mutex);
      if (!first.filled) return;
    }
    const std::lock_guard lock(second.mutex);
    if (!second.filled) std::abort();
  });
  for (std::thread& thread : all) thread.join();
}
