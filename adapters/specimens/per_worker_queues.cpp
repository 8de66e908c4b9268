// Each worker has a queue of its own, and a task goes to one that nobody serves.
#include "specimen.hpp"

namespace per_worker_queues {

using namespace specimens;

enum class Bug {
  none,
  routes_to_missing_worker,
  workers_leave_before_children,
  worker_index_not_tied_to_pool,
};

// Tasks from outside go round the workers. A task's child goes to the next worker along.
class RoutingPool : Flawed<Bug> {
 public:
  static constexpr Contract contract{.work_conserving = false};

  RoutingPool(const Setup& setup, Bug bug) : Flawed(bug), queues_(setup.workers) {
    const Lock lock(mutex_);
    try {
      for (std::size_t index = 0; index < setup.workers; ++index) {
        crew_.threads().emplace_back([this, index] { work(index); });
      }
    } catch (...) {
      if (crew_.threads().empty()) throw;
      if (!has(Bug::routes_to_missing_worker)) queues_.resize(crew_.threads().size());
    }
  }
  ~RoutingPool() {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      changed_.notify_all();
    }
    crew_.join();
  }

  void submit(Task task) {
    const Lock lock(mutex_);
    const bool is_own_worker =
        has(Bug::worker_index_not_tied_to_pool) ? worker.pool != nullptr : worker.pool == this;
    const std::size_t index = is_own_worker ? worker.neighbour : turn_++ % queues_.size();
    // at() stands for the wild write that an unchecked index would be.
    [&]() noexcept { queues_.at(index).push_back(std::move(task)); }();
    ++unfinished_;
    changed_.notify_all();
  }

 private:
  struct Worker {
    const RoutingPool* pool;
    std::size_t neighbour;
  };
  static inline thread_local Worker worker{};

  void work(std::size_t index) {
    Lock lock(mutex_);
    worker = {this, (index + 1) % queues_.size()};
    std::deque<Task>& queue = queues_[index];
    const auto may_leave = [this] {
      return stopping_ && (unfinished_ == 0 || has(Bug::workers_leave_before_children));
    };
    while (true) {
      changed_.wait(lock, [&] { return !queue.empty() || may_leave(); });
      if (queue.empty()) return;
      {
        const Task task = std::move(queue.front());
        queue.pop_front();
        lock.unlock();
        task();
      }
      lock.lock();
      if (--unfinished_ == 0) changed_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<std::deque<Task>> queues_;
  std::size_t turn_ = 0;
  std::size_t unfinished_ = 0;
  bool stopping_ = false;
  Crew crew_;
};

TWIN(RoutingPool);
SPECIMEN(RoutingPool, routes_to_missing_worker, "no-hang");
SPECIMEN(RoutingPool, workers_leave_before_children, "accepted-runs");
SPECIMEN(RoutingPool, worker_index_not_tied_to_pool, "no-crash");

}  // namespace per_worker_queues
