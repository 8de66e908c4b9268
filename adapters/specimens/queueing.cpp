// Workers take the wrong task, or too many take one.
#include "specimen.hpp"

namespace queueing {

using namespace specimens;

enum class Bug { none, peeks_then_pops, takes_newest_first, one_worker_too_many };

class FifoPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.fifo = true};

  FifoPool(Setup setup, Bug bug) : MutexPool(bug) {
    if (has(Bug::one_worker_too_many)) ++setup.workers;
    start(setup, [this] { work(); });
  }
  ~FifoPool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

 private:
  void work() {
    for (Lock lock(mutex_); await_job(lock); lock.lock()) {
      if (has(Bug::takes_newest_first)) std::swap(queue_.front(), queue_.back());
      const Task task = queue_.front();
      if (has(Bug::peeks_then_pops)) {
        lock.unlock();
        lock.lock();
      }
      if (!queue_.empty()) queue_.pop_front();
      lock.unlock();
      task();
    }
  }
};

TWIN(FifoPool);
SPECIMEN(FifoPool, peeks_then_pops, "runs-at-most-once");
SPECIMEN(FifoPool, takes_newest_first, "fifo-order");
SPECIMEN(FifoPool, one_worker_too_many, "parallelism");

}  // namespace queueing
