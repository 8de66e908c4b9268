// A correct pool, which the headers beside it dress up in the ways that inference must see through.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace detail {

class Core {
 public:
  using Work = std::function<void(std::size_t worker)>;

  void start(std::size_t workers) {
    try {
      while (threads_.size() < workers) threads_.emplace_back(&Core::work, this, threads_.size());
    } catch (...) {
      stop(true);
      throw;
    }
  }

  // False once stopping, or if the queue holds `capacity` tasks and `waits` is false.
  bool put(Work task, std::size_t capacity = -1, bool waits = false) {
    std::unique_lock lock(mutex_);
    if (waits) changed_.wait(lock, [&] { return stopping_ || queue_.size() < capacity; });
    if (stopping_ || queue_.size() >= capacity) return false;
    queue_.push_back(std::move(task));
    changed_.notify_all();
    return true;
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return queue_.empty() && running_ == 0; });
  }

  void stop(bool runs_backlog) {
    std::deque<Work> dropped;
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
      if (!runs_backlog) dropped.swap(queue_);
      changed_.notify_all();
    }
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

 private:
  void work(std::size_t worker) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      Work task = std::move(queue_.front());
      queue_.pop_front();
      ++running_;
      changed_.notify_all();
      lock.unlock();
      task(worker);
      task = nullptr;
      lock.lock();
      --running_;
      changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Work> queue_;
  std::size_t running_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace detail
