// A plain mutex pool with futures. Each bit of `kBugs` puts one bug into it.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <poolcheck/adapter.hpp>
#include <thread>
#include <vector>

enum Bug : unsigned { kStopOutsideMutex = 1, kIdleOutsideMutex = 2, kUnguardedCount = 4 };

template <unsigned kBugs>
class SmallPool {
 public:
  explicit SmallPool(const poolcheck::Setup& setup) {
    try {
      while (workers_.size() < setup.workers) workers_.emplace_back([this] { work(); });
    } catch (...) {
      stop();
      throw;
    }
  }
  ~SmallPool() { stop(); }

  std::future<int> submit(poolcheck::Task task) {
    std::packaged_task<int()> job(std::move(task));
    std::future<int> result = job.get_future();
    if constexpr ((kBugs & kUnguardedCount) != 0) ++submitted_;
    {
      const std::lock_guard lock(mutex_);
      queue_.push_back(std::move(job));
      ++unfinished_;
    }
    has_work_.notify_one();
    return result;
  }

  void wait_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return unfinished_ == 0; });
  }

 private:
  // Atomic only where a bug needs it, so that the correct pool has nothing but its mutex.
  template <Bug kBug, class T>
  using Guarded = std::conditional_t<(kBugs & kBug) != 0, std::atomic<T>, T>;

  std::unique_lock<std::mutex> lock_unless(Bug bug) {
    return (kBugs & bug) != 0 ? std::unique_lock<std::mutex>() : std::unique_lock(mutex_);
  }

  void work() {
    for (;;) {
      std::unique_lock lock(mutex_);
      has_work_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      std::packaged_task<int()> job = std::move(queue_.front());
      queue_.pop_front();
      lock.unlock();
      std::exchange(job, {})();
      lock = lock_unless(kIdleOutsideMutex);
      if (--unfinished_ == 0) idle_.notify_all();
    }
  }

  void stop() {
    {
      const auto lock = lock_unless(kStopOutsideMutex);
      stopping_ = true;
    }
    has_work_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  std::mutex mutex_;
  std::condition_variable has_work_, idle_;
  std::deque<std::packaged_task<int()>> queue_;
  Guarded<kStopOutsideMutex, bool> stopping_{false};
  Guarded<kIdleOutsideMutex, int> unfinished_{0};
  long submitted_ = 0;
  std::vector<std::thread> workers_;
};
