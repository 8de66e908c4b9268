// Ordering tests by events.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "poolcheck/thread_pool.hpp"

namespace poolcheck {

// Holds up the tasks that pass through it. It opens when it goes out of scope, so declare it after
// the pool, and a failed assertion cannot hang the pool's destructor.
class Gate {
 public:
  Gate() = default;
  Gate(const Gate&) = delete;
  ~Gate() { open(); }

  auto task() const {
    return [state = state_] {
      std::unique_lock lock(state->mutex);
      ++state->arrivals;
      state->changed.notify_all();
      state->changed.wait(lock, [&] { return state->open; });
    };
  }

  void await_arrivals(int count) const {
    std::unique_lock lock(state_->mutex);
    state_->changed.wait(lock, [&] { return state_->arrivals >= count; });
  }

  // Returns once that many of the pool's workers are held here.
  void occupy(ThreadPool& pool, int workers = 1) const {
    for (int i = 1; i <= workers; ++i) {
      pool.post(task());
      await_arrivals(i);
    }
  }

  void open() const {
    const std::lock_guard lock(state_->mutex);
    state_->open = true;
    state_->changed.notify_all();
  }

 private:
  struct State {
    std::mutex mutex;
    std::condition_variable changed;
    int arrivals = 0;
    bool open = false;
  };
  std::shared_ptr<State> state_ = std::make_shared<State>();
};

// For a state that the pool announces to nobody. The test's own timeout catches a hang.
template <class Predicate>
void await_true(Predicate holds) {
  while (!holds()) std::this_thread::yield();
}

// One type for the many tasks that need no body, so that the pool's templates are compiled once.
inline void nothing() {}

template <class T>
std::optional<CancelReason> cancel_reason(Future<T>& future) {
  try {
    future.get();
  } catch (const Cancelled& cancelled) {
    return cancelled.reason();
  }
  return std::nullopt;
}

inline std::optional<RefusalReason> refusal_reason(const Posting& sent) {
  return sent ? std::nullopt : std::optional(sent.refusal->reason);
}

inline constexpr std::chrono::hours kNever(1);

}  // namespace poolcheck
