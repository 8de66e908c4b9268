// A future has the wrong result, or a task waits for one.
#include <atomic>
#include <chrono>
#include <future>
#include <memory>

#include "specimen.hpp"

namespace futures {

using namespace specimens;

enum class Bug { none, results_share_a_slot, throw_becomes_a_value, parent_does_not_help };

// A worker that waits for a future runs queued tasks meanwhile.
class HelpingPool : MutexPool<Bug, std::packaged_task<int()>> {
 public:
  static constexpr Contract contract{.nested_wait = true};

  struct Future : std::future<int> {
    int get() {
      if (own_pool != nullptr && own_pool == pool) pool->help_until(*this);
      return std::future<int>::get();
    }
    HelpingPool* pool;
  };

  HelpingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] {
      own_pool = this;
      run_until_stopped();
    });
  }
  ~HelpingPool() { stop_and_join(); }

  Future submit(Task task) {
    std::packaged_task<int()> job([this, task = std::move(task)] { return call(task); });
    Future future{job.get_future(), this};
    return push(std::move(job)) ? std::move(future) : Future{};
  }

 private:
  static inline thread_local HelpingPool* own_pool = nullptr;

  int call(const Task& task) {
    try {
      const int result = task();
      last_result_ = result;
      return has(Bug::results_share_a_slot) ? last_result_.load() : result;
    } catch (...) {
      if (has(Bug::throw_becomes_a_value)) return 0;
      throw;
    }
  }

  // Once the queue is empty, some other worker has the child.
  void help_until(const std::future<int>& future) {
    if (has(Bug::parent_does_not_help)) return;
    Lock lock(mutex_);
    while (!queue_.empty() &&
           future.wait_for(std::chrono::seconds(0)) != std::future_status::ready) {
      run_next(lock);
    }
  }

  std::atomic<int> last_result_{0};
};

TWIN(HelpingPool);
SPECIMEN(HelpingPool, results_share_a_slot, "result-faithful");
SPECIMEN(HelpingPool, throw_becomes_a_value, "result-faithful");
SPECIMEN(HelpingPool, parent_does_not_help, "no-hang");

}  // namespace futures
