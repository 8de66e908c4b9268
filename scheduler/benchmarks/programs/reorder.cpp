// Many threads write two variables, and one checks that it sees both writes or neither. To fail,
// the checker must overtake every writer's second store. The argument is the number of threads.
#include <atomic>
#include <cstdlib>
#include <thread>
#include <vector>

std::atomic<int> low{0};
std::atomic<int> high{0};

int main(int /*count*/, char** arguments) {
  std::vector<std::thread> all(std::atoi(arguments[1]) - 1);
  for (std::thread& writer : all) {
    writer = std::thread([] {
      low = 1;
      high = 1;
    });
  }
  all.emplace_back([] {
    if (low == 1 && high == 0) std::abort();
  });
  for (std::thread& thread : all) thread.join();
}
