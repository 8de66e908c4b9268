// Threads that keep every CPU busy.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <stop_token>
#include <thread>
#include <vector>

#include "poolcheck/pool/detail/event.hpp"

namespace poolcheck::pool::bench {

class Hogs {
 public:
  explicit Hogs(std::size_t count) {
    while (threads_.size() < count) {
      threads_.emplace_back([](const std::stop_token& stop) {
        while (!stop.stop_requested()) rested_.wait([] { return !resting_.load(); });
      });
    }
  }

  // Leaves the CPUs to the pool for that long.
  static void rest(std::chrono::milliseconds duration) {
    resting_ = true;
    std::this_thread::sleep_for(duration);
    resting_ = false;
    rested_.notify_all();
  }

 private:
  alignas(128) static inline std::atomic<bool> resting_{false};
  static inline Event rested_;
  std::vector<std::jthread> threads_;
};

}  // namespace poolcheck::pool::bench
