// Three unrelated bugs in one pool, which should give three findings.
#include <atomic>

#include "specimen.hpp"

namespace three_bugs {

using namespace specimens;

enum class Bug { none, three_bugs };

class EverydayPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.on_throw = poolcheck::OnThrow::contained};

  EverydayPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~EverydayPool() { drain(); }

  bool submit(Task task) { return push(std::move(task)); }
  void drain() { stop_and_join(); }

  void wait_idle() {
    Lock lock(mutex_);
    idle_.wait(lock, [this] { return queue_.empty() && active_ == 0; });
  }

 private:
  void work() {
    const bool is_broken = has(Bug::three_bugs);
    Lock lock(mutex_);
    while (await_job(lock)) {
      if (is_broken && stopping_) return;  // 1: the backlog is left behind.
      ++active_;
      try {
        run_next(lock);
      } catch (...) {
        if (is_broken) throw;  // 2: the exception leaves the worker.
        lock.lock();
      }
      if (is_broken) lock.unlock();  // 3: the count drops outside the waiter's mutex.
      --active_;
      idle_.notify_all();
      if (!lock) lock.lock();
    }
  }

  std::condition_variable idle_;
  std::atomic<int> active_{0};
};

TWIN(EverydayPool);
SPECIMEN(EverydayPool, three_bugs, "accepted-runs no-crash no-hang");

}  // namespace three_bugs
