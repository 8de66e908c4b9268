// The pool spins for ever when it should stop.
#include "specimen.hpp"

namespace livelock {

using namespace specimens;

enum class Bug { none, discarded_tasks_stay_counted, spins_on_true_condition };

// Its destructor drops the backlog, and its workers leave together once nothing is unfinished.
class DiscardingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.destructor = poolcheck::Backlog::dropped};

  DiscardingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~DiscardingPool() {
    {
      const Lock lock(mutex_);
      if (!has(Bug::discarded_tasks_stay_counted)) unfinished_ -= queue_.size();
      queue_.clear();
    }
    stop_and_join();
  }

  void submit(Task task) {
    const Lock lock(mutex_);
    queue_.push_back(std::move(task));
    ++unfinished_;
    work_ready_.notify_one();
  }

 private:
  void work() {
    Lock lock(mutex_);
    while (!stopping_ || unfinished_ != 0) {
      if (await_job(lock)) {
        run_next(lock);
        --unfinished_;
        continue;
      }
      // Once the pool is stopping, await_job() returns without ever releasing the lock.
      if (!has(Bug::spins_on_true_condition)) lock.unlock();
      std::this_thread::yield();
      if (!lock) lock.lock();
    }
  }

  std::size_t unfinished_ = 0;
};

TWIN(DiscardingPool);
SPECIMEN(DiscardingPool, discarded_tasks_stay_counted, "no-hang");
SPECIMEN(DiscardingPool, spins_on_true_condition, "no-hang");

}  // namespace livelock
