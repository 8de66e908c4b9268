#include "tasks.hpp"

#include <algorithm>
#include <thread>

namespace poolcheck::properties::bench {
namespace {

// Real work rather than a watch on the clock, which would also pass while the thread is off its
// CPU.
[[gnu::noinline]] void compute(std::uint64_t steps) {
  std::uint64_t value = 1;
  for (std::uint64_t i = 0; i < steps; ++i) {
    value = value * 6364136223846793005U + 1;
    asm volatile("" : "+r"(value));
  }
}

// The best of several tries, since a preemption can only slow one down.
double steps_per_microsecond() {
  constexpr std::uint64_t kSteps = 100'000;
  std::chrono::duration<double, std::micro> best = std::chrono::hours(1);
  for (int i = 0; i < 10; ++i) {
    const Clock::time_point start = Clock::now();
    compute(kSteps);
    best = std::min<decltype(best)>(best, Clock::now() - start);
  }
  return kSteps / best.count();
}

}  // namespace

void Tasks::set_work(std::chrono::microseconds length, bool blocking, std::size_t timed_tasks) {
  length_ = length;
  blocking_ = blocking;
  steps_ =
      static_cast<std::uint64_t>(steps_per_microsecond() * static_cast<double>(length.count()));
  starts_.resize(timed_tasks);
}

void Tasks::run(detail::TaskHandle task) {
  if (task == kEndlessTask) {
    std::unique_lock lock(mutex_);
    if (!gate_open_) {
      ++held_;
      changed_.wait(lock, [this] { return gate_open_; });
      return;
    }
  }
  if (task >= kFirstTimedTask) starts_[task - kFirstTimedTask] = Clock::now();
  blocking_ ? std::this_thread::sleep_for(length_) : compute(steps_);
  if (const std::uint64_t count = ++finished_; count == awaited_.load()) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
  }
}

void Tasks::await_finished(std::uint64_t count) {
  std::unique_lock lock(mutex_);
  awaited_.store(count);
  changed_.wait(lock, [&] { return finished() >= count; });
}

void Tasks::open_gate() {
  const std::lock_guard lock(mutex_);
  gate_open_ = true;
  changed_.notify_all();
}

Tasks& tasks() {
  static Tasks all;
  return all;
}

}  // namespace poolcheck::properties::bench

// A task is only its handle, so copies need no book-keeping.
namespace poolcheck::detail {

int run_task(TaskHandle task, const StopView* /*stop*/) {
  properties::bench::tasks().run(task);
  return 0;
}
void copy_task(TaskHandle /*task*/) {}
void destroy_task(TaskHandle /*task*/) noexcept {}
void* release_task(TaskHandle task) noexcept {
  return reinterpret_cast<void*>(std::uintptr_t{task});
}
void run_released_task(void* released) {
  run_task(static_cast<TaskHandle>(reinterpret_cast<std::uintptr_t>(released)), nullptr);
}
void discard_released_task(void* /*released*/) noexcept {}

}  // namespace poolcheck::detail
