// The pool's hooks, for naming and pinning threads, tracing, and injecting faults.
#pragma once

#include <cstddef>
#include <functional>
#include <thread>

namespace poolcheck {

// Starts a thread that calls `body`, or throws. Workers are numbered from 0, and a number is used
// again once its worker has left. It may be called from several threads at once.
using ThreadFactory = std::function<std::thread(std::size_t worker, std::function<void()> body)>;

// In place of a worker's number: the task runs on the thread that submitted it.
inline constexpr std::size_t kNotAWorker = static_cast<std::size_t>(-1);

// Each member is called on the thread concerned, with no lock held, and may block. Only
// before_enqueue, before_task and after_task may wait for the pool itself.
class PoolObserver {
 public:
  virtual ~PoolObserver() = default;

  virtual void worker_started(std::size_t /*worker*/) noexcept {}
  virtual void worker_stopping(std::size_t /*worker*/) noexcept {}

  // A submit has built its task and is about to offer it to the queue. A throw reaches its caller.
  virtual void before_enqueue() {}

  // The task has left the queue. If this throws, the task fails with that exception unrun.
  virtual void before_task(std::size_t /*worker*/) {}
  virtual void after_task(std::size_t /*worker*/) noexcept {}

  // The worker found nothing to do. False makes its sleep end at once, as a spurious wake-up does.
  virtual bool before_sleep(std::size_t /*worker*/) noexcept { return true; }
};

}  // namespace poolcheck
