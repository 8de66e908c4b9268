// What a poolcheck::Task does when the pool is being timed instead of checked.
#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "poolcheck/task.hpp"

namespace poolcheck::properties::bench {

using Clock = std::chrono::steady_clock;

// The handles of tasks that do something else. Any other handle does the set work.
inline constexpr detail::TaskHandle kPlainTask = 1;
inline constexpr detail::TaskHandle kEndlessTask = 2;  // Until open_gate(), and plain after that.
inline constexpr detail::TaskHandle kFirstTimedTask = 3;

class Tasks {
 public:
  // Only while no task is in flight.
  void set_work(std::chrono::microseconds length, bool blocking, std::size_t timed_tasks);

  void run(detail::TaskHandle task);

  std::uint64_t finished() const { return finished_.load(); }
  void await_finished(std::uint64_t count);
  Clock::time_point start_of(std::size_t timed_task) const { return starts_[timed_task]; }

  std::uint64_t held() const { return held_.load(); }
  void open_gate();

 private:
  std::chrono::microseconds length_{0};
  bool blocking_ = false;
  std::uint64_t steps_ = 0;
  std::vector<Clock::time_point> starts_;

  alignas(128) std::atomic<std::uint64_t> finished_{0};
  std::atomic<std::uint64_t> awaited_{0};
  std::atomic<std::uint64_t> held_{0};
  alignas(128) std::mutex mutex_;
  std::condition_variable changed_;
  bool gate_open_ = false;
};

Tasks& tasks();

}  // namespace poolcheck::properties::bench
