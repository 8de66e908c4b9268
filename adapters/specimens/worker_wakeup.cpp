// A task is queued, and a worker sleeps on.
#include "specimen.hpp"

namespace worker_wakeup {

using namespace specimens;

enum class Bug { none, push_and_sleep_use_different_mutexes, signals_only_when_empty };

// Its queue has a lock of its own, and workers sleep under another.
class TwoLockPool : Flawed<Bug> {
 public:
  TwoLockPool(const Setup& setup, Bug bug) : Flawed(bug) {
    crew_.start(
        setup.workers, [this](std::size_t) { work(); }, [this] { stop(); });
  }
  ~TwoLockPool() {
    stop();
    crew_.join();
  }

  void submit(Task task) {
    Lock lock(queue_mutex_);
    const bool was_empty = queue_.empty();
    queue_.push_back(std::move(task));
    lock.unlock();
    if (!was_empty && has(Bug::signals_only_when_empty)) return;
    Lock sleepers(sleep_mutex_, std::defer_lock);
    if (!has(Bug::push_and_sleep_use_different_mutexes)) sleepers.lock();
    wake_.notify_one();
  }

 private:
  void stop() {
    const Lock sleepers(sleep_mutex_);
    stopping_ = true;
    wake_.notify_all();
  }

  bool try_pop(Task& task) {
    const Lock lock(queue_mutex_);
    if (queue_.empty()) return false;
    task = std::move(queue_.front());
    queue_.pop_front();
    return true;
  }

  void work() {
    while (true) {
      Task task;
      {
        Lock sleepers(sleep_mutex_);
        while (!try_pop(task)) {
          if (stopping_) return;
          wake_.wait(sleepers);
        }
      }
      task();
    }
  }

  std::mutex sleep_mutex_;  // Taken before queue_mutex_.
  std::condition_variable wake_;
  bool stopping_ = false;
  std::mutex queue_mutex_;
  std::deque<Task> queue_;
  Crew crew_;
};

TWIN(TwoLockPool);
SPECIMEN(TwoLockPool, push_and_sleep_use_different_mutexes, "no-hang");
SPECIMEN(TwoLockPool, signals_only_when_empty, "parallelism");

}  // namespace worker_wakeup
