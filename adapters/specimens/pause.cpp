// Pausing and resuming.
#include "specimen.hpp"

namespace pausing {

using namespace specimens;

enum class Bug {
  none,
  resume_does_not_notify,
  resume_overtakes_pause,
  spins_while_paused,
  sleeper_ignores_pause,
};

// A pause is a request, which the next worker to look turns into the paused state.
class PausingPool : MutexPool<Bug> {
 public:
  PausingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~PausingPool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

  void pause() {
    const Lock lock(mutex_);
    pause_requested_ = true;
  }

  void resume() {
    const Lock lock(mutex_);
    paused_ = false;
    if (!has(Bug::resume_overtakes_pause)) pause_requested_ = false;
    if (!has(Bug::resume_does_not_notify)) work_ready_.notify_all();
  }

 private:
  bool is_held() {
    if (std::exchange(pause_requested_, false)) paused_ = true;
    return paused_ && !stopping_;
  }

  void work() {
    Lock lock(mutex_);
    while (!stopping_ || !queue_.empty()) {
      if (is_held() && has(Bug::spins_while_paused)) {
        lock.unlock();
        lock.lock();
      } else if (is_held() || queue_.empty()) {
        const bool was_held = is_held();
        work_ready_.wait(lock);
        if (has(Bug::sleeper_ignores_pause) && !was_held && !queue_.empty()) run_next(lock);
      } else {
        run_next(lock);
      }
    }
  }

  bool pause_requested_ = false;
  bool paused_ = false;
};

TWIN(PausingPool);
SPECIMEN(PausingPool, resume_does_not_notify, "no-hang");
SPECIMEN(PausingPool, resume_overtakes_pause, "no-hang");
SPECIMEN(PausingPool, spins_while_paused, "idle-is-quiet");
SPECIMEN(PausingPool, sleeper_ignores_pause, "pause-holds");

}  // namespace pausing
