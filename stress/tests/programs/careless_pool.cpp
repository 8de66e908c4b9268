// A pool with bugs that look alike from outside. $BUGS names those that it has.
// The files in ../released were written for this source, so its operations must stay as they are.
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <poolcheck/adapter.hpp>
#include <thread>
#include <vector>

static bool has(const char* bug) {
  const char* bugs = std::getenv("BUGS");
  return bugs != nullptr && std::strstr(bugs, bug) != nullptr;
}

template <class Job>
class CarelessPool {
 public:
  explicit CarelessPool(const poolcheck::Setup& setup) {
    try {
      while (workers_.size() < setup.workers) workers_.emplace_back([this] { work(); });
    } catch (...) {
      stop();
      throw;
    }
  }
  ~CarelessPool() { stop(); }

  void wait_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] {
      return (queue_.empty() || overlooks_queued_) && (busy_ == 0 || overlooks_running_);
    });
  }

 protected:
  void post(Job job) {
    const std::lock_guard lock(mutex_);
    if (sheds_load_ && queue_.size() >= 2) return;
    queue_.push_back(std::move(job));
    has_work_.notify_one();
  }

 private:
  void work() {
    std::unique_lock lock(mutex_);
    for (;;) {
      has_work_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty() || (stopping_ && leaves_backlog_)) return;
      {
        Job job = std::move(queue_.front());
        queue_.pop_front();
        ++busy_;
        lock.unlock();
        job();
      }
      lock.lock();
      --busy_;
      idle_.notify_all();
    }
  }

  void stop() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    has_work_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  const bool leaves_backlog_ = has("leaves-backlog"), sheds_load_ = has("sheds-load");
  const bool overlooks_queued_ = has("overlooks-queued");
  const bool overlooks_running_ = has("overlooks-running");
  std::mutex mutex_;
  std::condition_variable has_work_, idle_;
  std::deque<Job> queue_;
  int busy_ = 0;
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

struct Plain : CarelessPool<std::function<void()>> {
  using CarelessPool::CarelessPool;
  void submit(poolcheck::Task task) { post(std::move(task)); }
};

// The future keeps a lost task alive.
struct Futures : CarelessPool<std::packaged_task<int()>> {
  using CarelessPool::CarelessPool;
  std::future<int> submit(poolcheck::Task task) {
    std::packaged_task<int()> job(std::move(task));
    std::future<int> result = job.get_future();
    post(std::move(job));
    return result;
  }
};

// As in C, nothing destroys a lost task.
struct Pointers : CarelessPool<std::function<void()>> {
  using CarelessPool::CarelessPool;
  void submit(poolcheck::Task task) {
    post([pointer = task.release()] { poolcheck::Task::run(pointer); });
  }
};

POOLCHECK_NAMED_POOL("plain", Plain);
POOLCHECK_NAMED_POOL("futures", Futures);
POOLCHECK_NAMED_POOL("pointers", Pointers);
