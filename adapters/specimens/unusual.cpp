// Correct pools with unusual habits or contracts. They have no bugs, and must raise no alarm.
#include <atomic>
#include <chrono>
#include <future>
#include <stdexcept>

#include "specimen.hpp"

namespace unusual {

using namespace specimens;
using namespace std::chrono_literals;
using poolcheck::AfterClose;

enum class Bug { none };

// Nobody notifies anybody: every wait is a loop around a long sleep.
class PollingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.when_full = poolcheck::WhenFull::blocks, .fifo = true};

  PollingPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { work(); });
  }
  ~PollingPool() { stop_and_join(); }

  bool submit(Task task) {
    const Lock lock = poll([this] { return stopping_ || queue_.size() < capacity_; });
    if (!stopping_) queue_.push_back(std::move(task));
    return !stopping_;
  }

  void wait_idle() {
    poll([this] { return queue_.empty() && active_ == 0; });
  }

  void cancel() {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      queue_.clear();
    }
    crew_.join();
  }

  poolcheck::Stats stats() {
    const Lock lock(mutex_);
    return {.queued = static_cast<long long>(queue_.size()), .active = active_};
  }

 private:
  Lock poll(const std::function<bool()>& is_ready) {
    Lock lock(mutex_);
    for (; !is_ready(); lock.lock()) {
      lock.unlock();
      std::this_thread::sleep_for(20ms);
    }
    return lock;
  }

  void work() {
    while (true) {
      Lock lock = poll([this] { return stopping_ || !queue_.empty(); });
      if (queue_.empty()) return;
      ++active_;
      run_next(lock);
      --active_;
    }
  }

  const std::size_t capacity_;
  int active_ = 0;
};

TWIN(PollingPool);

// Its pause and purge wait for running tasks. While it is paused, its backlog does not count.
class PatientPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.pause_keeps_backlog = true};

  PatientPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~PatientPool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

  void wait_idle() {
    Lock lock(mutex_);
    changed_.wait(lock, [this] { return active_ == 0 && (paused_ || queue_.empty()); });
  }

  void pause() {
    after_running_tasks([this] { paused_ = true; });
  }
  void resume() {
    after_running_tasks([this] { paused_ = false; });
  }
  void purge() {
    after_running_tasks([this] { queue_.clear(); });
  }

 private:
  void after_running_tasks(const std::function<void()>& change) {
    Lock lock(mutex_);
    change();
    work_ready_.notify_all();
    changed_.notify_all();
    changed_.wait(lock, [this] { return active_ == 0; });
  }

  void work() {
    Lock lock(mutex_);
    while (true) {
      work_ready_.wait(lock, [this] { return stopping_ || (!paused_ && !queue_.empty()); });
      if (paused_ || queue_.empty()) return;
      ++active_;
      run_next(lock);
      --active_;
      changed_.notify_all();
    }
  }

  std::condition_variable changed_;
  int active_ = 0;
  bool paused_ = false;
};

TWIN(PatientPool);

class RestartingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.after_close = AfterClose::restarts};

  RestartingPool(const Setup& setup, Bug bug) : MutexPool(bug), setup_(setup) { open(); }
  ~RestartingPool() { drain(); }

  void submit(Task task) {
    const Lock lock(restart_mutex_);
    if (crew_.threads().empty()) open();
    push(std::move(task));
  }

  void drain() { stop_and_join(); }

 private:
  void open() {
    stopping_ = false;
    start(setup_, [this] { run_until_stopped(); });
  }

  const Setup setup_;
  std::mutex restart_mutex_;
};

TWIN(RestartingPool);

// As a C pool does, it holds bare pointers, and forgets those that it drops or ignores.
struct Pointer {
  void operator()() const { Task::run(task); }
  void* task;
};

class ForgetfulPool : MutexPool<Bug, Pointer> {
 public:
  static constexpr Contract contract{.destructor = poolcheck::Backlog::dropped,
                                     .after_close = AfterClose::ignores};

  ForgetfulPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~ForgetfulPool() { shutdown(); }

  void submit(Task task) {
    void* const pointer = task.release();
    if (!push({pointer})) Task::discard(pointer);
  }

  void close() { request_stop(); }

  void shutdown() {
    {
      const Lock lock(mutex_);
      queue_.clear();
    }
    stop_and_join();
  }
};

TWIN(ForgetfulPool);

// A submit always returns a future, which may hold the refusal.
class PoliteRefusalPool : MutexPool<Bug, std::packaged_task<int()>> {
 public:
  static constexpr Contract contract{.when_full = poolcheck::WhenFull::rejects};

  PoliteRefusalPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~PoliteRefusalPool() { drain(); }

  std::future<int> submit(Task task) {
    const Lock lock(mutex_);
    if (stopping_ || queue_.size() == capacity_) {
      std::promise<int> refusal;
      refusal.set_exception(std::make_exception_ptr(std::overflow_error("no room")));
      return refusal.get_future();
    }
    work_ready_.notify_one();
    return queue_.emplace_back(std::move(task)).get_future();
  }

  static bool is_refusal(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const std::overflow_error&) {
      return true;
    } catch (...) {
      return false;
    }
  }

  void drain() { stop_and_join(); }

 private:
  const std::size_t capacity_;
};

TWIN(PoliteRefusalPool);

// Its workers spin before they sleep, and a waiter runs tasks too.
class EagerPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.caller_helps = true};

  EagerPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~EagerPool() { stop_and_join(); }

  bool submit(Task task) {
    ++submits_;
    return push(std::move(task));
  }

  void wait_idle() {
    Lock lock(mutex_);
    while (!queue_.empty() || active_ != 0) queue_.empty() ? idle_.wait(lock) : run_counted(lock);
  }

 private:
  void run_counted(Lock& lock) {
    ++active_;
    run_next(lock);
    if (--active_ == 0) idle_.notify_all();
  }

  void work() {
    while (true) {
      const int seen = submits_;
      for (int spin = 0; spin < 100 && submits_ == seen;) ++spin;
      Lock lock(mutex_);
      if (!await_job(lock)) return;
      run_counted(lock);
    }
  }

  std::atomic<int> submits_{0};
  std::condition_variable idle_;
  int active_ = 0;
};

TWIN(EagerPool);

}  // namespace unusual
