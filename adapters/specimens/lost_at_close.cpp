// A task is accepted, and the close loses it.
#include "specimen.hpp"

namespace lost_at_close {

using namespace specimens;

enum class Bug { none, checks_then_pushes, never_checks, workers_leave_backlog };

class DrainingPool : MutexPool<Bug> {
 public:
  DrainingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~DrainingPool() { drain(); }

  bool submit(Task task) {
    Lock lock(mutex_);
    if (stopping_ && !has(Bug::never_checks)) return false;
    if (has(Bug::checks_then_pushes)) {
      lock.unlock();
      lock.lock();
    }
    queue_.push_back(std::move(task));
    work_ready_.notify_one();
    return true;
  }

  void drain() { stop_and_join(); }

 private:
  void work() {
    Lock lock(mutex_);
    while (await_job(lock)) {
      if (stopping_ && has(Bug::workers_leave_backlog)) return;
      run_next(lock);
    }
  }
};

TWIN(DrainingPool);
SPECIMEN(DrainingPool, checks_then_pushes, "accepted-runs");
SPECIMEN(DrainingPool, never_checks, "closed-refuses");
SPECIMEN(DrainingPool, workers_leave_backlog, "accepted-runs");

}  // namespace lost_at_close
