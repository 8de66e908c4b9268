// A worker misses the news that the pool is stopping.
#include <atomic>
#include <optional>

#include "specimen.hpp"

namespace stopping {

using namespace specimens;

enum class Bug {
  none,
  plain_flag_outside_mutex,
  atomic_flag_outside_mutex,
  stop_does_not_notify,
  sleeps_after_only_broadcast,
  takes_anothers_stop_message,
};

class PlainFlagPool : MutexPool<Bug> {
 public:
  PlainFlagPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { run_until_stopped(); });
  }
  ~PlainFlagPool() {
    {
      Lock lock(mutex_, std::defer_lock);
      if (!has(Bug::plain_flag_outside_mutex)) lock.lock();
      stopping_ = true;
    }
    if (!has(Bug::stop_does_not_notify)) work_ready_.notify_all();
    crew_.join();
  }

  bool submit(Task task) { return push(std::move(task)); }
};

TWIN(PlainFlagPool);
SPECIMEN(PlainFlagPool, plain_flag_outside_mutex, "no-data-race");
SPECIMEN(PlainFlagPool, stop_does_not_notify, "no-hang");

class AtomicFlagPool : MutexPool<Bug> {
 public:
  AtomicFlagPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    crew_.start(
        setup.workers, [this](std::size_t) { work(); }, [this] { stop(); });
  }
  ~AtomicFlagPool() {
    stop();
    crew_.join();
  }

  bool submit(Task task) { return push(std::move(task)); }

 private:
  void stop() {
    {
      Lock lock(mutex_, std::defer_lock);
      if (!has(Bug::atomic_flag_outside_mutex)) lock.lock();
      done_ = true;
    }
    work_ready_.notify_all();
  }

  void work() {
    Lock lock(mutex_);
    while (true) {
      while (queue_.empty()) {
        if (done_ && !has(Bug::sleeps_after_only_broadcast)) return;
        work_ready_.wait(lock);
        if (done_ && queue_.empty()) return;
      }
      run_next(lock);
    }
  }

  std::atomic<bool> done_{false};
};

TWIN(AtomicFlagPool);
SPECIMEN(AtomicFlagPool, atomic_flag_outside_mutex, "no-hang");
SPECIMEN(AtomicFlagPool, sleeps_after_only_broadcast, "no-hang");

// It stops by queueing one empty message for each worker.
class MessagePool : Flawed<Bug> {
 public:
  MessagePool(const Setup& setup, Bug bug) : Flawed(bug), workers_(setup.workers) {
    crew_.start(
        workers_, [this](std::size_t) { work(); }, [this] { stop(); });
  }
  ~MessagePool() {
    stop();
    crew_.join();
  }

  bool submit(Task task) {
    const Lock lock(mutex_);
    if (closed_) return false;
    messages_.emplace_back(std::move(task));
    arrived_.notify_one();
    return true;
  }

 private:
  void stop() {
    const Lock lock(mutex_);
    closed_ = true;
    messages_.resize(messages_.size() + workers_);
    arrived_.notify_all();
  }

  std::optional<Task> receive() {
    Lock lock(mutex_);
    arrived_.wait(lock, [this] { return !messages_.empty(); });
    std::optional<Task> message = std::move(messages_.front());
    messages_.pop_front();
    if (!message && has(Bug::takes_anothers_stop_message)) messages_.clear();
    return message;
  }

  void work() {
    while (const std::optional<Task> task = receive()) (*task)();
  }

  const std::size_t workers_;
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::optional<Task>> messages_;
  bool closed_ = false;
  Crew crew_;
};

TWIN(MessagePool);
SPECIMEN(MessagePool, takes_anothers_stop_message, "no-hang");

}  // namespace stopping
