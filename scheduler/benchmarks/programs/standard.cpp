// The standard workload: two workers take four tasks from a locked queue, and are stopped and
// joined. Every schedule exits 0.
#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

struct Queue {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool closed = false;
};

void serve(Queue& queue) {
  while (true) {
    std::function<void()> task;
    {
      std::unique_lock lock(queue.mutex);
      while (queue.tasks.empty() && !queue.closed) queue.changed.wait(lock);
      if (queue.tasks.empty()) return;
      task = std::move(queue.tasks.front());
      queue.tasks.pop_front();
    }
    task();
  }
}

int main() {
  constexpr int kTasks = 4;
  Queue queue;
  std::atomic<int> finished{0};
  std::thread one([&] { serve(queue); });
  std::thread two([&] { serve(queue); });
  for (int task = 0; task < kTasks; ++task) {
    queue.mutex.lock();
    queue.tasks.emplace_back([&] { ++finished; });
    queue.mutex.unlock();
    queue.changed.notify_one();
  }
  queue.mutex.lock();
  queue.closed = true;
  queue.mutex.unlock();
  queue.changed.notify_all();
  one.join();
  two.join();
  return finished == kTasks ? 0 : 1;
}
