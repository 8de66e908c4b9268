// A pool with bugs of which one could pass for another, or for its consequence. $BUGS names those
// that it has.
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <mutex>
#include <poolcheck/adapter.hpp>
#include <thread>
#include <vector>

static bool has(const char* bug) {
  const char* bugs = std::getenv("BUGS");
  return bugs != nullptr && std::strstr(bugs, bug) != nullptr;
}

class TangledPool {
 public:
  using Job = std::function<void()>;

  explicit TangledPool(unsigned workers) {
    while (workers_.size() < workers) workers_.emplace_back([this] { work(); });
  }

  ~TangledPool() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (!stops_unlocked_) lock.lock();
    stopping_ = true;
    if (lock) lock.unlock();
    has_work_.notify_all();
    for (std::thread& worker : workers_) worker.join();
  }

  void post(Job job) {
    if (!admit()) return;
    const std::lock_guard lock(mutex_);
    if (sheds_backlog_ && queue_.size() >= 2) return;
    if (inverts_locks_ && finished_ != 0) const std::lock_guard books(books_);
    queue_.push_back(std::move(job));
    ++unfinished_;
    has_work_.notify_one();
  }

  void wait_idle() {
    std::unique_lock lock(mutex_);
    idle_.wait(lock, [this] { return unfinished_ == 0; });
  }

  void pause() { set_paused(true); }
  void resume() { set_paused(false); }

 private:
  bool admit() {
    const std::lock_guard books(books_);
    return ++offered_ != 4 || !sheds_fourth_;
  }

  void set_paused(bool paused) {
    const std::lock_guard lock(mutex_);
    paused_ = paused;
    has_work_.notify_all();
  }

  void work() {
    while (Job job = next_job()) {
      job();
      job = nullptr;
      if (finish_job()) return;
    }
  }

  Job next_job() {
    std::unique_lock lock(mutex_);
    has_work_.wait(lock, [this] { return stopping_ || (!paused_ && !queue_.empty()); });
    if (queue_.empty()) return nullptr;
    Job job = std::move(queue_.front());
    queue_.pop_front();
    return job;
  }

  // True if the worker is to leave.
  bool finish_job() {
    const std::lock_guard books(books_);
    const std::lock_guard lock(mutex_);
    if (--unfinished_ == 0) idle_.notify_all();
    return ++finished_ == 4 && retires_;
  }

  const bool stops_unlocked_ = has("stops-unlocked"), inverts_locks_ = has("inverts-locks");
  const bool sheds_backlog_ = has("sheds-backlog"), sheds_fourth_ = has("sheds-fourth");
  const bool retires_ = has("retires");
  std::mutex books_, mutex_;
  std::condition_variable has_work_, idle_;
  std::deque<Job> queue_;
  int offered_ = 0, unfinished_ = 0, finished_ = 0;
  bool paused_ = false;
  std::atomic<bool> stopping_{false};
  std::vector<std::thread> workers_;
};

struct Adapter {
  explicit Adapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
  void submit(poolcheck::Task task) { pool.post(std::move(task)); }
  void wait_idle() { pool.wait_idle(); }
  void pause() { pool.pause(); }
  void resume() { pool.resume(); }
  TangledPool pool;
};
POOLCHECK_POOL(Adapter);
