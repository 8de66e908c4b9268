// The pool runs its user's code while it holds a lock, or keeps it too long.
#include "specimen.hpp"

namespace user_code {

using namespace specimens;

enum class Bug {
  none,
  runs_task_under_lock,
  destroys_task_under_lock,
  wait_holds_submit_lock,
  keeps_last_task,
};

class ReentrantPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.reentrant_captures = true};

  ReentrantPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~ReentrantPool() { stop_and_join(); }

  void submit(Task task) {
    const Lock entry(entry_mutex_);
    const Lock lock(mutex_);
    queue_.push_back(std::move(task));
    ++unfinished_;
    work_ready_.notify_one();
  }

  void wait_idle() {
    Lock entry(entry_mutex_, std::defer_lock);
    if (has(Bug::wait_holds_submit_lock)) entry.lock();
    Lock lock(mutex_);
    idle_.wait(lock, [this] { return unfinished_ == 0; });
  }

 private:
  void work() {
    Task last;
    Lock lock(mutex_);
    while (await_job(lock)) {
      Task task = pop();
      if (has(Bug::runs_task_under_lock)) task();
      lock.unlock();
      if (!has(Bug::runs_task_under_lock)) task();
      if (has(Bug::keeps_last_task)) std::swap(last, task);
      if (!has(Bug::destroys_task_under_lock)) task = Task();
      lock.lock();
      if (--unfinished_ == 0) idle_.notify_all();
    }
  }

  std::mutex entry_mutex_;  // Taken before mutex_.
  std::condition_variable idle_;
  int unfinished_ = 0;
};

TWIN(ReentrantPool);
SPECIMEN(ReentrantPool, runs_task_under_lock, "parallelism");
SPECIMEN(ReentrantPool, destroys_task_under_lock, "no-hang");
SPECIMEN(ReentrantPool, wait_holds_submit_lock, "no-hang");
SPECIMEN(ReentrantPool, keeps_last_task, "captures-released");

}  // namespace user_code
