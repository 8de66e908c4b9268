// A pool as tutorials write it. Its destructor has a bug that ordinary tests almost never meet.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <queue>
#include <thread>
#include <vector>

class ThreadPool {
 public:
  explicit ThreadPool(std::size_t count) {
    try {
      while (workers_.size() < count) workers_.emplace_back([this] { work(); });
    } catch (...) {
      stop();
      throw;
    }
  }

  ~ThreadPool() { stop(); }

  void post(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push(std::move(task));
    ready_.notify_one();
  }

 private:
  void stop() {
    stopping_ = true;
    ready_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void work() {
    while (std::function<void()> task = next_task()) task();
  }

  std::function<void()> next_task() {
    std::unique_lock lock(mutex_);
    while (tasks_.empty() && !stopping_) ready_.wait(lock);
    if (tasks_.empty()) return nullptr;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable ready_;
  std::queue<std::function<void()>> tasks_;
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> workers_;
};
