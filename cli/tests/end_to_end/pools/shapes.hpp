// Correct pools, each with another interface.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <stdexcept>

#include "core.hpp"

namespace shapes {

// A template with defaults, whose tasks get a thread id, and which must be started and stopped.
template <class Tag = void, int kLevels = 2>
class ManualPool {
 public:
  explicit ManualPool(int threads) : threads_(threads) {}
  void init() { core_.start(threads_); }
  void shutdown() { core_.stop(false); }

  template <class F>
  auto push(F function) {
    auto task =
        std::make_shared<std::packaged_task<decltype(function(0))(int)>>(std::move(function));
    auto future = task->get_future();
    if (!core_.put([task](std::size_t id) { (*task)(static_cast<int>(id)); })) {
      throw std::runtime_error("stopped");
    }
    return future;
  }

 private:
  int threads_;
  detail::Core core_;
};

// Made from options, bounded, and join() is only a wait.
class BoundedPool {
 public:
  struct Options {
    unsigned num_threads = 8;
    std::size_t max_queue_size = 100;
  };
  explicit BoundedPool(const Options& options) : bound_(options.max_queue_size) {
    core_.start(options.num_threads);
  }
  ~BoundedPool() { core_.stop(true); }
  bool AddTask(int /*priority*/, std::function<void()> task) {
    return core_.put([task = std::move(task)](std::size_t) { task(); }, bound_);
  }
  void join() { core_.wait(); }

 private:
  std::size_t bound_;
  detail::Core core_;
};

// Its futures carry no value, and wait() is the end of it.
class OneShotPool {
 public:
  OneShotPool(std::size_t capacity, std::size_t workers) : bound_(capacity) {
    core_.start(workers);
  }
  ~OneShotPool() { wait(); }
  std::future<void> enqueue(std::function<void()> function) {
    auto task = std::make_shared<std::packaged_task<void()>>(std::move(function));
    std::future<void> future = task->get_future();
    if (core_.put([task](std::size_t) { (*task)(); }, bound_, true)) return future;
    std::promise<void> refusal;
    refusal.set_exception(std::make_exception_ptr(std::runtime_error("closed")));
    return refusal.get_future();
  }
  void wait() { core_.stop(true); }

 private:
  std::size_t bound_;
  detail::Core core_;
};

// Nothing says whether its author meant the backlog to go.
class SilentPool {
 public:
  explicit SilentPool(std::size_t n) { core_.start(n); }
  ~SilentPool() { core_.stop(false); }
  void post(std::function<void()> task) {
    core_.put([task = std::move(task)](std::size_t) { task(); });
  }

 private:
  detail::Core core_;
};

// The destructor discards the tasks that have not started.
class FrankPool : public SilentPool {
 public:
  using SilentPool::SilentPool;
};

// The destructor runs every queued task.
class FalsePool : public SilentPool {
 public:
  using SilentPool::SilentPool;
};

}  // namespace shapes
