// The one allocation behind a future: its state, its result and the task itself.
#pragma once

#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/detail/shared_state.hpp"

namespace poolcheck::pool {

template <class T>
class Result : public SharedState {
  static_assert(!std::is_rvalue_reference_v<T>, "a task may not return an rvalue reference");

 public:
  // Once, and only once ready.
  T take() {
    throw_unless_completed();
    if constexpr (!std::is_void_v<T>) return std::move(*value_);
  }

 protected:
  using Value =
      std::conditional_t<std::is_reference_v<T>, std::reference_wrapper<std::remove_reference_t<T>>,
                         std::remove_cv_t<T>>;
  std::optional<std::conditional_t<std::is_void_v<T>, bool, Value>> value_;
};

template <class T, class F>
class TaskState final : public Result<T> {
 public:
  template <class G>
  TaskState(std::in_place_t tag, G&& task) : task_(tag, std::forward<G>(task)) {}

  void salvage() override { static_cast<void>(call_task(*task_, nullptr)); }
  void destroy_task() noexcept override { task_.reset(); }

 private:
  void invoke(const Frame* frame) override {
    if constexpr (std::is_void_v<T>) {
      call_task(*task_, frame);
    } else {
      this->value_.emplace(call_task(*task_, frame));
    }
  }

  std::optional<F> task_;
};

// The body that stands in the queue for a task with a future.
class Promised {
 public:
  explicit Promised(SharedState* state) : state_(state) {}
  Promised(Promised&&) noexcept = default;

  // However the entry ends, the future resolves.
  ~Promised() {
    if (!state_) return;
    state_->withdraw(CancelReason::dropped);
    if (state_->withdrawn()) state_->destroy_task();
  }

  SharedState& state() const { return *state_; }
  // The reference passes to and from a Place.
  void disown() { static_cast<void>(state_.release()); }
  void adopt(SharedState* state) { state_.reset(state); }

  Outcome run(Frame& frame) {
    if (!state_->start()) return settled_outcome();
    return state_.release()->run(frame, true);
  }

  Outcome abandon(CancelReason reason) {
    if (state_->withdraw(reason) || state_->withdrawn_for(reason)) return Outcome::dropped;
    return settled_outcome();
  }

  void salvage() { state_->salvage(); }

 private:
  Outcome settled_outcome() const {
    return state_->withdrawn() ? Outcome::cancelled : Outcome::spent;
  }

  StateRef<SharedState> state_;
};

}  // namespace poolcheck::pool
