// A wait for idle returns while there is still work.
#include "specimen.hpp"

namespace wait_returns_early {

using namespace specimens;

enum class Bug { none, counts_work_only_once_taken, stale_done_token, no_recheck_after_waking };

// The worker that finishes the last task leaves a token for waiters.
class TokenPool : MutexPool<Bug> {
 public:
  TokenPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~TokenPool() { stop_and_join(); }

  void submit(Task task) {
    const Lock lock(mutex_);
    queue_.push_back(std::move(task));
    if (!has(Bug::counts_work_only_once_taken)) ++unfinished_;
    if (!has(Bug::stale_done_token)) done_ = false;
    work_ready_.notify_one();
  }

  void wait_idle() {
    Lock lock(mutex_);
    while (unfinished_ != 0 && !done_) {
      idle_.wait(lock);
      if (has(Bug::no_recheck_after_waking)) return;
    }
  }

 private:
  void work() {
    Lock lock(mutex_);
    while (await_job(lock)) {
      if (has(Bug::counts_work_only_once_taken)) ++unfinished_;
      run_next(lock);
      done_ = --unfinished_ == 0;
      if (done_) idle_.notify_all();
    }
  }

  std::condition_variable idle_;
  int unfinished_ = 0;
  bool done_ = false;
};

TWIN(TokenPool);
SPECIMEN(TokenPool, counts_work_only_once_taken, "idle-means-idle");
SPECIMEN(TokenPool, stale_done_token, "idle-means-idle");
SPECIMEN(TokenPool, no_recheck_after_waking, "idle-means-idle");

}  // namespace wait_returns_early
