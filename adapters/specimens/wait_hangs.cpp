// A wait for idle never returns.
#include <atomic>
#include <chrono>

#include "specimen.hpp"

namespace wait_hangs {

using namespace specimens;

enum class Bug {
  none,
  count_notified_outside_mutex,
  two_waiters_one_signal,
  timed_waiter_clears_flag,
  purge_tells_nobody,
};

// It notifies only when someone waits.
class WaitablePool : MutexPool<Bug> {
 public:
  WaitablePool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~WaitablePool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

  void wait_idle() {
    Lock lock(mutex_);
    ++waiters_;
    idle_.wait(lock, [this] { return is_idle(); });
    --waiters_;
  }

  bool wait_idle_for(std::chrono::milliseconds timeout) {
    Lock lock(mutex_);
    ++waiters_;
    const bool idle = idle_.wait_for(lock, timeout, [this] { return is_idle(); });
    waiters_ = has(Bug::timed_waiter_clears_flag) ? 0 : waiters_ - 1;
    return idle;
  }

  void purge() {
    const Lock lock(mutex_);
    queue_.clear();
    if (!has(Bug::purge_tells_nobody)) tell_waiters();
  }

 private:
  bool is_idle() const { return queue_.empty() && active_ == 0; }

  void tell_waiters() {
    if (waiters_ == 0) return;
    has(Bug::two_waiters_one_signal) ? idle_.notify_one() : idle_.notify_all();
  }

  void work() {
    Lock lock(mutex_);
    while (await_job(lock)) {
      ++active_;
      run_next(lock);
      if (has(Bug::count_notified_outside_mutex)) lock.unlock();
      if (--active_ == 0) tell_waiters();
      if (!lock) lock.lock();
    }
  }

  std::condition_variable idle_;
  std::atomic<int> active_{0};
  std::atomic<int> waiters_{0};
};

TWIN(WaitablePool);
SPECIMEN(WaitablePool, count_notified_outside_mutex, "no-hang");
SPECIMEN(WaitablePool, two_waiters_one_signal, "no-hang");
SPECIMEN(WaitablePool, timed_waiter_clears_flag, "no-hang");
SPECIMEN(WaitablePool, purge_tells_nobody, "no-hang");

}  // namespace wait_hangs
