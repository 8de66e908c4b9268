// An atomic operation has too weak an order.
#include <atomic>

#include "specimen.hpp"

namespace weak_memory {

using namespace specimens;

enum class Bug { none, no_fence_before_reading_sleepers, relaxed_decrement_publishes };

// A submit that sees no sleeper skips the sleepers' lock, and a wait spins on a counter.
class FastPathPool : Flawed<Bug> {
 public:
  FastPathPool(const Setup& setup, Bug bug) : Flawed(bug) {
    crew_.start(
        setup.workers, [this](std::size_t) { work(); }, [this] { stop(); });
  }
  ~FastPathPool() {
    stop();
    crew_.join();
  }

  void submit(Task task) {
    ++unfinished_;
    {
      const Lock lock(queue_mutex_);
      queue_.push_back(std::move(task));
    }
    // With await_work(): either this sees the sleeper, or the sleeper sees the task.
    const bool is_weak = has(Bug::no_fence_before_reading_sleepers);
    unclaimed_.fetch_add(1, is_weak ? std::memory_order_release : std::memory_order_seq_cst);
    if (sleepers_.load(is_weak ? std::memory_order_acquire : std::memory_order_seq_cst) == 0)
      return;
    const Lock lock(sleep_mutex_);
    wake_.notify_one();
  }

  void wait_idle() {
    while (unfinished_.load(std::memory_order_acquire) != 0) std::this_thread::yield();
  }

 private:
  void stop() {
    const Lock lock(sleep_mutex_);
    stopping_ = true;
    wake_.notify_all();
  }

  bool await_work() {
    Lock lock(sleep_mutex_);
    ++sleepers_;
    wake_.wait(lock, [this] { return unclaimed_ != 0 || stopping_; });
    --sleepers_;
    return unclaimed_ != 0 && unclaimed_-- != 0;
  }

  Task pop() {
    const Lock lock(queue_mutex_);
    Task task = std::move(queue_.front());
    queue_.pop_front();
    return task;
  }

  void work() {
    while (await_work()) {
      pop()();
      unfinished_.fetch_sub(1, has(Bug::relaxed_decrement_publishes) ? std::memory_order_relaxed
                                                                     : std::memory_order_release);
    }
  }

  std::mutex queue_mutex_;
  std::deque<Task> queue_;
  std::mutex sleep_mutex_;
  std::condition_variable wake_;
  bool stopping_ = false;
  std::atomic<int> unclaimed_{0};  // Lowered only under sleep_mutex_.
  std::atomic<int> unfinished_{0};
  std::atomic<int> sleepers_{0};
  Crew crew_;
};

TWIN(FastPathPool);
SPECIMEN(FastPathPool, no_fence_before_reading_sleepers, "no-hang");
SPECIMEN(FastPathPool, relaxed_decrement_publishes, "no-data-race");

}  // namespace weak_memory
