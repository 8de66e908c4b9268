// programs/standard.cpp on Relacy's types. Prints schedules a second. Relacy redefines keywords
// with macros, so this stays out of the project's own builds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>

// clang-format off
#include <relacy/relacy.hpp>
#include <relacy/dyn_thread.hpp>
// clang-format on

// Relacy replaces operator new and the unsized delete only.
#pragma push_macro("delete")
#undef delete
void operator delete(void* block, std::size_t) noexcept { operator delete(block); }
#pragma pop_macro("delete")

struct Workload : rl::test_suite<Workload, 1> {
  static constexpr rl::thread_id_t dynamic_thread_count = 2;
  static constexpr int kTasks = 4;

  rl::mutex mutex;
  rl::condition_variable changed;
  std::deque<std::function<void()>> tasks;
  bool closed = false;
  rl::atomic<int> finished;

  static void* serve(void* argument) {
    Workload& queue = *static_cast<Workload*>(argument);
    while (true) {
      queue.mutex.lock($);
      while (queue.tasks.empty() && !queue.closed) queue.changed.wait(queue.mutex, $);
      if (queue.tasks.empty()) break;
      const std::function<void()> task = std::move(queue.tasks.front());
      queue.tasks.pop_front();
      queue.mutex.unlock($);
      task();
    }
    queue.mutex.unlock($);
    return nullptr;
  }

  void thread(unsigned) {
    finished($).store(0, rl::mo_relaxed);
    rl::dyn_thread one, two;
    one.start(serve, this);
    two.start(serve, this);
    for (int task = 0; task < kTasks; ++task) {
      mutex.lock($);
      tasks.emplace_back([this] { finished($).fetch_add(1, rl::mo_seq_cst); });
      mutex.unlock($);
      changed.notify_one($);
    }
    mutex.lock($);
    closed = true;
    mutex.unlock($);
    changed.notify_all($);
    one.join();
    two.join();
    RL_ASSERT(finished($).load(rl::mo_seq_cst) == kTasks);
  }
};

int main(int, char** arguments) {
  rl::test_params parameters;
  parameters.iteration_count = std::atol(arguments[1]);
  parameters.search_type = rl::sched_random;
  parameters.progress_output_period = 1 << 30;
  const auto start = std::chrono::steady_clock::now();
  if (!rl::simulate<Workload>(parameters)) return 1;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%.0f\n", static_cast<double>(parameters.stop_iteration) / taken.count());
}
