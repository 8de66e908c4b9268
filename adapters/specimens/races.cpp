// Plain memory is used with nothing to order the uses.
#include "specimen.hpp"

namespace races {

using namespace specimens;

enum class Bug { none, rereads_after_unlock, workers_start_before_members };

// It wakes a worker only if one is asleep.
class ThriftyPool : MutexPool<Bug> {
 public:
  ThriftyPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    if (!has(Bug::workers_start_before_members)) sleepers_ = 0;
    start(setup, [this] { work(); });
    if (has(Bug::workers_start_before_members)) sleepers_ = 0;
  }
  ~ThriftyPool() { stop_and_join(); }

  void submit(Task task) {
    Lock lock(mutex_);
    queue_.push_back(std::move(task));
    const int sleepers = sleepers_;
    lock.unlock();
    if ((has(Bug::rereads_after_unlock) ? sleepers_ : sleepers) != 0) work_ready_.notify_one();
  }

 private:
  void work() {
    Lock lock(mutex_);
    while (true) {
      ++sleepers_;
      const bool has_job = await_job(lock);
      --sleepers_;
      if (!has_job) return;
      run_next(lock);
    }
  }

  int sleepers_ = -1;
};

TWIN(ThriftyPool);
SPECIMEN(ThriftyPool, rereads_after_unlock, "no-data-race");
SPECIMEN(ThriftyPool, workers_start_before_members, "no-data-race");

}  // namespace races
