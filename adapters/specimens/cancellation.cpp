// A cancel or a stop request does not reach its tasks.
#include <stop_token>

#include "specimen.hpp"

namespace cancellation {

using namespace specimens;

enum class Bug { none, cancel_runs_backlog, cancel_joins_before_stopping, ignores_callers_token };

struct Job {
  Task task;
  std::stop_token stop;
};

// Each running task has a stop source, which its submitter's token and the pool's both feed.
class CancellingPool : MutexPool<Bug, Job> {
 public:
  CancellingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~CancellingPool() { stop_and_join(); }

  bool submit(Task task, std::stop_token stop = {}) {
    if (has(Bug::ignores_callers_token)) stop = {};
    return push({std::move(task), std::move(stop)});
  }

  void cancel() {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      if (!has(Bug::cancel_runs_backlog)) queue_.clear();
    }
    if (!has(Bug::cancel_joins_before_stopping)) cancelled_.request_stop();
    stop_and_join();
    cancelled_.request_stop();
  }

 private:
  void run(const Job& job) {
    std::stop_source source;
    const auto forward = [&] { source.request_stop(); };
    const std::stop_callback from_caller(job.stop, forward);
    const std::stop_callback from_pool(cancelled_.get_token(), forward);
    job.task(source.get_token());
  }

  void work() {
    for (Lock lock(mutex_); await_job(lock); lock.lock()) {
      const Job job = pop();
      lock.unlock();
      run(job);
    }
  }

  std::stop_source cancelled_;
};

TWIN(CancellingPool);
SPECIMEN(CancellingPool, cancel_runs_backlog, "cancel-cancels");
SPECIMEN(CancellingPool, cancel_joins_before_stopping, "stop-delivered");
SPECIMEN(CancellingPool, ignores_callers_token, "stop-delivered");

}  // namespace cancellation
