// Two pools share what should belong to one.
#include <atomic>

#include "specimen.hpp"

namespace shared_state {

using namespace specimens;

enum class Bug { none, global_keep_alive_flag };

class KeepAlivePool : MutexPool<Bug> {
 public:
  KeepAlivePool(const Setup& setup, Bug bug) : MutexPool(bug) {
    keep_alive() = true;
    crew_.start(
        setup.workers, [this](std::size_t) { work(); }, [this] { stop(); });
  }
  ~KeepAlivePool() {
    stop();
    crew_.join();
  }

  bool submit(Task task) { return push(std::move(task)); }

 private:
  std::atomic<bool>& keep_alive() {
    static std::atomic<bool> global;
    return has(Bug::global_keep_alive_flag) ? global : own_;
  }

  void stop() {
    const Lock lock(mutex_);
    keep_alive() = false;
    work_ready_.notify_all();
  }

  void work() {
    Lock lock(mutex_);
    while (true) {
      work_ready_.wait(lock, [this] { return !keep_alive() || !queue_.empty(); });
      if (queue_.empty()) return;
      run_next(lock);
    }
  }

  std::atomic<bool> own_{false};
};

TWIN(KeepAlivePool);
SPECIMEN(KeepAlivePool, global_keep_alive_flag, "no-hang");

}  // namespace shared_state
