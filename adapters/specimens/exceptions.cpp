// A task throws, or copying one does.
#include <exception>

#include "specimen.hpp"

namespace exceptions {

using namespace specimens;

enum class Bug {
  none,
  throw_leaves_worker,
  throw_skips_completion,
  exception_never_cleared,
  exception_swallowed,
  throwing_copy_stays_counted,
};

// The next wait throws the first exception.
class RethrowingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.on_throw = poolcheck::OnThrow::rethrown};

  RethrowingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~RethrowingPool() { stop_and_join(); }

  void submit(const Task& task) {
    const Lock lock(mutex_);
    if (has(Bug::throwing_copy_stays_counted)) ++unfinished_;
    queue_.push_back(task);
    if (!has(Bug::throwing_copy_stays_counted)) ++unfinished_;
    work_ready_.notify_one();
  }

  void wait_idle() {
    Lock lock(mutex_);
    idle_.wait(lock, [this] { return unfinished_ == 0; });
    if (!error_) return;
    std::rethrow_exception(has(Bug::exception_never_cleared) ? error_ : std::exchange(error_, {}));
  }

 private:
  void work() {
    Lock lock(mutex_);
    while (await_job(lock)) {
      try {
        run_next(lock);
      } catch (...) {
        if (has(Bug::throw_leaves_worker)) throw;
        lock.lock();
        if (!error_ && !has(Bug::exception_swallowed)) error_ = std::current_exception();
        if (has(Bug::throw_skips_completion)) continue;
      }
      if (--unfinished_ == 0) idle_.notify_all();
    }
  }

  std::condition_variable idle_;
  int unfinished_ = 0;
  std::exception_ptr error_;
};

TWIN(RethrowingPool);
SPECIMEN(RethrowingPool, throw_leaves_worker, "no-crash");
SPECIMEN(RethrowingPool, throw_skips_completion, "no-hang");
SPECIMEN(RethrowingPool, exception_never_cleared, "result-faithful");
SPECIMEN(RethrowingPool, exception_swallowed, "result-faithful");
SPECIMEN(RethrowingPool, throwing_copy_stays_counted, "no-hang");

}  // namespace exceptions
