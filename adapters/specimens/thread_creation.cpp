// The constructor cannot create one of its threads.
#include <optional>

#include "specimen.hpp"

namespace thread_creation {

using namespace specimens;

enum class Bug {
  none,
  unwinds_over_joinable_threads,
  destroys_condition_under_worker,
  joins_workers_never_told_to_stop,
  waits_for_missing_worker,
};

// Its constructor returns once every worker has reported.
class StartingPool : MutexPool<Bug> {
 public:
  StartingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    try {
      while (crew_.threads().size() < setup.workers)
        crew_.threads().emplace_back([this] { work(); });
    } catch (...) {
      if (has(Bug::unwinds_over_joinable_threads)) throw;
      if (has(Bug::destroys_condition_under_worker)) reported_.reset();
      if (!has(Bug::waits_for_missing_worker)) {
        if (!has(Bug::joins_workers_never_told_to_stop)) request_stop();
        crew_.join();
        throw;
      }
    }
    Lock lock(mutex_);
    reported_->wait(lock, [&] { return reports_ == setup.workers; });
  }
  ~StartingPool() { stop_and_join(); }

  bool submit(Task task) { return push(std::move(task)); }

 private:
  void work() {
    {
      const Lock lock(mutex_);
      ++reports_;
      reported_->notify_one();
    }
    run_until_stopped();
  }

  std::size_t reports_ = 0;
  // Resetting it stands for a member that is declared after the threads, and so unwinds first.
  std::optional<std::condition_variable> reported_{std::in_place};
};

TWIN(StartingPool);
SPECIMEN(StartingPool, unwinds_over_joinable_threads, "no-crash");
SPECIMEN(StartingPool, destroys_condition_under_worker, "no-use-after-free");
SPECIMEN(StartingPool, joins_workers_never_told_to_stop, "no-hang");
SPECIMEN(StartingPool, waits_for_missing_worker, "no-hang");

}  // namespace thread_creation
