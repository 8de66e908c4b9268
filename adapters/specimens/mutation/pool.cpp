// A correct mutex pool, for `measure` to break one line at a time. That script finds its sites by
// their form, so each condition stays on one line and uses one kind of operator.
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <mutex>
#include <poolcheck/adapter.hpp>
#include <thread>
#include <utility>
#include <vector>

class Pool {
 public:
  static constexpr poolcheck::Contract contract{
      .when_full = poolcheck::WhenFull::blocks, .fifo = true, .concurrent_close = true};

  explicit Pool(const poolcheck::Setup& setup) : capacity_(setup.capacity) {
    try {
      while (threads_.size() < setup.workers) threads_.emplace_back([this] { work(); });
    } catch (...) {
      drain();
      throw;
    }
  }
  ~Pool() { drain(); }

  std::future<int> submit(poolcheck::Task task) {
    Lock lock(mutex_);
    room_.wait(lock, [this] { return may_submit(); });
    return accept(std::move(task));
  }

  std::future<int> submit_for(poolcheck::Task task, std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    const bool in_time = room_.wait_for(lock, timeout, [this] { return may_submit(); });
    if (!in_time) return {};
    return accept(std::move(task));
  }

  void wait_idle() {
    Lock lock(mutex_);
    idle_.wait(lock, [this] { return is_idle(); });
  }

  bool wait_idle_for(std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    return idle_.wait_for(lock, timeout, [this] { return is_idle(); });
  }

  void pause() {
    Lock lock(mutex_);
    paused_ = true;
  }

  void resume() {
    Lock lock(mutex_);
    paused_ = false;
    work_ready_.notify_all();
  }

  void purge() {
    Lock lock(mutex_);
    drop_backlog();
  }

  void close() {
    Lock lock(mutex_);
    stop_accepting();
  }

  void drain() {
    close();
    Lock lock(join_mutex_);
    for (std::thread& thread : threads_) thread.join();
    threads_.clear();
  }

  void cancel() {
    {
      Lock lock(mutex_);
      drop_backlog();
      stop_accepting();
    }
    drain();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool may_submit() const { return closed_ || queue_.size() < capacity_; }
  bool is_idle() const { return queue_.empty() && active_ == 0; }
  bool has_work() const { return !paused_ && !queue_.empty(); }
  bool may_wake() const { return closed_ || has_work(); }

  std::future<int> accept(poolcheck::Task task) {
    if (closed_) return {};
    queue_.emplace_back(std::move(task));
    work_ready_.notify_one();
    return queue_.back().get_future();
  }

  void drop_backlog() {
    queue_.clear();
    room_.notify_all();
    idle_.notify_all();
  }

  void stop_accepting() {
    closed_ = true;
    work_ready_.notify_all();
    room_.notify_all();
  }

  std::packaged_task<int()> take() {
    Lock lock(mutex_);
    work_ready_.wait(lock, [this] { return may_wake(); });
    if (queue_.empty()) return {};
    std::packaged_task<int()> job = std::move(queue_.front());
    queue_.pop_front();
    ++active_;
    room_.notify_one();
    return job;
  }

  void work() {
    for (std::packaged_task<int()> job = take(); job.valid(); job = take()) {
      std::exchange(job, {})();
      Lock lock(mutex_);
      --active_;
      if (is_idle()) idle_.notify_all();
    }
  }

  const std::size_t capacity_;
  std::mutex mutex_;
  std::condition_variable work_ready_, room_, idle_;
  std::deque<std::packaged_task<int()>> queue_;
  int active_ = 0;
  bool paused_ = false;
  bool closed_ = false;
  std::mutex join_mutex_;  // Guards the threads.
  std::vector<std::thread> threads_;
};

POOLCHECK_POOL(Pool);
