#pragma once

#include <chrono>
#include <future>
#include <optional>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/detail/task_state.hpp"

namespace poolcheck {

enum class TaskStatus : std::uint8_t { queued, running, completed, failed, cancelled };

// The result of a task. It always resolves: to a value, the task's exception, or Cancelled.
// It may outlive its pool, and dropping it neither waits nor cancels. The const members may be
// called from several threads at once. All but valid() throw std::future_error if it is empty.
template <class T>
class Future {
 public:
  Future() = default;
  explicit Future(pool::StateRef<pool::Result<T>> state) : state_(std::move(state)) {}

  bool valid() const noexcept { return state_ != nullptr; }
  bool ready() const { return state().ready(); }

  TaskStatus status() const {
    if (!ready()) return state().started() ? TaskStatus::running : TaskStatus::queued;
    switch (state().outcome()) {
      case pool::Outcome::completed: return TaskStatus::completed;
      case pool::Outcome::failed: return TaskStatus::failed;
      default: return TaskStatus::cancelled;
    }
  }

  // On return the task's writes are visible and, if it ran, its captures are destroyed.
  // Called from a task of the same pool, it runs the awaited task itself if that is still queued.
  void wait() const { state().wait({}); }

  // False if `stop` was requested first, which cancels nothing.
  bool wait(const std::stop_token& stop) const { return state().wait(stop); }

  // The timed waits never run the task, since that could overshoot, and cancel nothing.
  template <class Rep, class Period>
  std::future_status wait_for(std::chrono::duration<Rep, Period> timeout) const {
    return state().sleep_until_ready({.deadline = pool::deadline_after(timeout)})
               ? std::future_status::ready
               : std::future_status::timeout;
  }

  template <class Clock, class Duration>
  std::future_status wait_until(std::chrono::time_point<Clock, Duration> deadline) const {
    using Seconds = std::chrono::duration<long double>;
    while (!ready()) {
      const Seconds left = Seconds(deadline.time_since_epoch()) - Clock::now().time_since_epoch();
      if (left <= Seconds::zero()) return std::future_status::timeout;
      wait_for(left);
    }
    return std::future_status::ready;
  }

  // Waits, then returns the value or throws. Leaves the future empty.
  T get() {
    wait();
    return std::exchange(state_, nullptr)->take();
  }

  // Throws Cancelled, and leaves the future and its task as they were, if `stop` comes first.
  T get(const std::stop_token& stop) {
    if (!wait(stop)) throw Cancelled();
    return get();
  }

  // True if the task was still queued and now never starts. If it was given a token, or takes
  // one, the stop also reaches it while it runs, and its children.
  bool cancel() const { return state().cancel(); }

  // Calls `next` with this future once it is ready, on the thread that made it so, or here if it
  // is ready now. Leaves this future empty.
  template <class F>
  auto finally(F next) -> Future<std::invoke_result_t<F, Future>> {
    using U = std::invoke_result_t<F, Future>;
    pool::SharedState& before = state();
    auto call = [self = std::move(*this), next = std::move(next)]() mutable -> U {
      return std::move(next)(std::move(self));
    };
    auto* after = new pool::TaskState<U, decltype(call)>(std::in_place, std::move(call));
    Future<U> result{pool::StateRef<pool::Result<U>>(after)};
    before.chain(*after);
    return result;
  }

  // As finally(), but `next` gets the value. A failure or a cancellation passes it by.
  template <class F>
  auto then(F next) {
    return finally([next = std::move(next)](Future done) mutable -> decltype(auto) {
      if constexpr (std::is_void_v<T>) {
        done.get();
        return std::move(next)();
      } else {
        return std::move(next)(done.get());
      }
    });
  }

  // Leaves this future empty. A task that waits on the std::future does not help.
  std::future<T> to_std() {
    std::packaged_task<T(Future)> relay([](Future done) -> T { return done.get(); });
    std::future<T> result = relay.get_future();
    finally(std::move(relay));
    return result;
  }

 private:
  pool::Result<T>& state() const {
    if (!state_) throw std::future_error(std::future_errc::no_state);
    return *state_;
  }

  pool::StateRef<pool::Result<T>> state_;
};

}  // namespace poolcheck
