// The queue is full.
#include <chrono>
#include <future>
#include <memory>

#include "specimen.hpp"

namespace backpressure {

using namespace specimens;

using poolcheck::WhenFull;

enum class Bug {
  none,
  close_leaves_submitter_blocked,
  room_for_one_more,
  any_wake_is_the_timeout,
  ignores_deadline,
  full_one_too_soon,
  queues_then_refuses,
  caller_runs_drops_once_closed,
  dropped_future_left_pending,
  drop_retries_for_ever,
  drop_not_counted,
  drops_the_wrong_end,
};

class BlockingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.when_full = WhenFull::blocks};

  BlockingPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { work(); });
  }
  ~BlockingPool() { drain(); }

  bool submit(Task task) {
    Lock lock(mutex_);
    room_.wait(lock, [this] { return may_go_on(); });
    return accept(std::move(task));
  }

  bool submit_for(Task task, std::chrono::milliseconds timeout) {
    if (has(Bug::ignores_deadline)) return submit(std::move(task));
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    Lock lock(mutex_);
    while (!may_go_on()) {
      const bool timed_out = room_.wait_until(lock, deadline) == std::cv_status::timeout;
      if ((timed_out || has(Bug::any_wake_is_the_timeout)) && !may_go_on()) return false;
    }
    return accept(std::move(task));
  }

  void drain() {
    request_stop();
    if (!has(Bug::close_leaves_submitter_blocked)) room_.notify_all();
    crew_.join();
  }

 private:
  bool may_go_on() const {
    return stopping_ || queue_.size() < capacity_ + (has(Bug::room_for_one_more) ? 1 : 0);
  }

  bool accept(Task task) {
    if (stopping_) return false;
    queue_.push_back(std::move(task));
    work_ready_.notify_one();
    return true;
  }

  void work() {
    Lock lock(mutex_);
    while (await_job(lock)) {
      room_.notify_all();
      run_next(lock);
    }
  }

  const std::size_t capacity_;
  std::condition_variable room_;
};

TWIN(BlockingPool);
SPECIMEN(BlockingPool, close_leaves_submitter_blocked, "close-wakes-submitters");
SPECIMEN(BlockingPool, room_for_one_more, "capacity-respected");
SPECIMEN(BlockingPool, any_wake_is_the_timeout, "timeouts-honest");
SPECIMEN(BlockingPool, ignores_deadline, "timeouts-honest");

class RejectingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.when_full = WhenFull::rejects};

  RejectingPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~RejectingPool() { stop_and_join(); }

  bool submit(Task task) {
    const Lock lock(mutex_);
    const bool is_full = queue_.size() + (has(Bug::full_one_too_soon) ? 1 : 0) >= capacity_;
    if (!is_full || has(Bug::queues_then_refuses)) queue_.push_back(std::move(task));
    work_ready_.notify_one();
    return !is_full;
  }

 private:
  const std::size_t capacity_;
};

TWIN(RejectingPool);
SPECIMEN(RejectingPool, full_one_too_soon, "capacity-respected");
SPECIMEN(RejectingPool, queues_then_refuses, "refused-never-runs");

class CallerRunsPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.when_full = WhenFull::caller_runs};

  CallerRunsPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~CallerRunsPool() { drain(); }

  bool submit(Task task) {
    Lock lock(mutex_);
    if (stopping_) return has(Bug::caller_runs_drops_once_closed);
    if (queue_.size() < capacity_) {
      queue_.push_back(std::move(task));
      work_ready_.notify_one();
    } else {
      lock.unlock();
      task();
    }
    return true;
  }

  void drain() { stop_and_join(); }

 private:
  const std::size_t capacity_;
};

TWIN(CallerRunsPool);
SPECIMEN(CallerRunsPool, caller_runs_drops_once_closed, "closed-refuses");

class DropOldestPool : MutexPool<Bug, std::packaged_task<int()>> {
 public:
  static constexpr Contract contract{.when_full = WhenFull::drops_oldest};

  DropOldestPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~DropOldestPool() { stop_and_join(); }

  std::future<int> submit(Task task) {
    std::packaged_task<int()> job(std::move(task));
    std::future<int> future = job.get_future();
    const Lock lock(mutex_);
    for (std::size_t size = queue_.size(); size >= capacity_;) {
      if (!queue_.empty()) drop_one();
      if (!has(Bug::drop_retries_for_ever)) size = queue_.size();
      std::this_thread::yield();
    }
    queue_.push_back(std::move(job));
    ++submitted_;
    work_ready_.notify_one();
    return future;
  }

  poolcheck::Stats stats() {
    const Lock lock(mutex_);
    return {.submitted = submitted_, .dropped = dropped_};
  }

 private:
  void drop_one() {
    if (has(Bug::drops_the_wrong_end)) std::swap(queue_.front(), queue_.back());
    auto victim = std::make_unique<std::packaged_task<int()>>(pop());
    if (has(Bug::dropped_future_left_pending)) static_cast<void>(victim.release());
    if (!has(Bug::drop_not_counted)) ++dropped_;
  }

  const std::size_t capacity_;
  long long submitted_ = 0;
  long long dropped_ = 0;
};

TWIN(DropOldestPool);
SPECIMEN(DropOldestPool, dropped_future_left_pending, "future-resolves");
SPECIMEN(DropOldestPool, drop_retries_for_ever, "no-hang");
SPECIMEN(DropOldestPool, drop_not_counted, "counters-exact");
SPECIMEN(DropOldestPool, drops_the_wrong_end, "capacity-respected");

}  // namespace backpressure
