// The pool ends before its workers do, or one of them ends it.
#include <memory>

#include "specimen.hpp"

namespace lifetime {

using namespace specimens;

enum class Bug {
  none,
  detaches_workers,
  waits_only_for_empty_queue,
  joins_itself,
  notifies_after_unlock,
};

// Its workers share its state, so they are safe even where they outlive it.
class SharedStatePool : Flawed<Bug> {
 public:
  static constexpr Contract contract{.destroy_from_task = true};

  SharedStatePool(const Setup& setup, Bug bug) : Flawed(bug) {
    crew_.start(
        setup.workers, [state = state_](std::size_t) { state->run_until_stopped(); },
        [this] { state_->request_stop(); });
  }
  ~SharedStatePool() {
    state_->request_stop();
    for (std::thread& thread : crew_.threads()) {
      const bool is_caller = thread.get_id() == std::this_thread::get_id();
      if ((is_caller && !has(Bug::joins_itself)) || has(Bug::detaches_workers)) {
        thread.detach();
      } else {
        thread.join();
      }
    }
  }

  bool submit(Task task) { return state_->push(std::move(task)); }

 private:
  struct State : MutexPool<Bug> {
    State() : MutexPool(Bug::none) {}
    using MutexPool::push;
    using MutexPool::request_stop;
    using MutexPool::run_until_stopped;
  };

  std::shared_ptr<State> state_ = std::make_shared<State>();
  Crew crew_;
};

TWIN(SharedStatePool);
SPECIMEN(SharedStatePool, detaches_workers, "workers-joined");
SPECIMEN(SharedStatePool, joins_itself, "no-crash");

// Its workers are detached by design, and the destructor counts them out.
class CountingOutPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.threads = poolcheck::Threads::detached};

  CountingOutPool(const Setup& setup, Bug bug) : MutexPool(bug), alive_(setup.workers) {
    start(setup, [this] { work(); });
    for (std::thread& thread : crew_.threads()) thread.detach();
  }
  ~CountingOutPool() {
    request_stop();
    Lock lock(mutex_);
    changed_.wait(lock, [this] { return alive_ == 0; });
  }

  bool submit(Task task) { return push(std::move(task)); }

  void drain() {
    request_stop();
    Lock lock(mutex_);
    changed_.wait(lock, [this] {
      return has(Bug::waits_only_for_empty_queue) ? queue_.empty() : alive_ == 0;
    });
  }

 private:
  void work() {
    const bool notifies_late = has(Bug::notifies_after_unlock);
    run_until_stopped();
    Lock lock(mutex_);
    --alive_;
    if (notifies_late) lock.unlock();
    changed_.notify_all();
  }

  std::condition_variable changed_;
  std::size_t alive_;
};

TWIN(CountingOutPool);
SPECIMEN(CountingOutPool, waits_only_for_empty_queue, "nothing-after-stopped");
SPECIMEN(CountingOutPool, notifies_after_unlock, "no-use-after-free");

}  // namespace lifetime
