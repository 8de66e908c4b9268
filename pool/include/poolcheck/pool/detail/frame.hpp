// How code on a thread finds the pool, and the task, that it is running for.
#pragma once

#include <cstddef>
#include <stop_token>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/detail/stop_link.hpp"
#include "poolcheck/pool/observer.hpp"

namespace poolcheck::pool {

class Frame;
class Places;
class SharedState;
class Tally;

// What a task needs from its pool.
class Host {
 public:
  virtual std::stop_token stop_token() const = 0;
  virtual bool stop_requested() const = 0;
  virtual void set_blocking(bool blocking) noexcept = 0;
  // Waits for one of this pool's futures from one of its tasks. False if `stop` came first.
  virtual bool await(SharedState& state, const Frame& frame, const std::stop_token& stop) = 0;

 protected:
  ~Host() = default;
};

// Says, for as long as it lives, that this thread is inside `host`. Frames nest.
class Frame {
 public:
  Frame(Host& owner, PoolObserver* hooks, std::size_t index, Tally& counts)
      : host(owner), observer(hooks), worker(index), tally(counts), outer_(innermost_) {
    innermost_ = this;
  }
  ~Frame() { innermost_ = outer_; }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  static Frame* innermost() { return innermost_; }

  // Null unless this thread is inside `owner`, which is only compared and so may be gone.
  static Frame* inside(const Host* owner) {
    Frame* frame = innermost_;
    while (frame != nullptr && &frame->host != owner) frame = frame->outer_;
    return frame;
  }

  std::stop_token stop_token() const { return link ? (*link)->token() : host.stop_token(); }
  bool stop_requested() const { return link ? (*link)->stop_requested() : host.stop_requested(); }

  // A loop stops with the task that called it, whichever thread runs the part.
  static std::stop_token loop_stop_token() {
    const Frame* frame = innermost_;
    if (frame == nullptr) return {};
    return frame->helping ? *frame->helping : frame->stop_token();
  }
  static void throw_if_loop_stopped() {
    const Frame* frame = innermost_;
    if (frame == nullptr) return;
    if (frame->helping ? frame->helping->stop_requested() : frame->stop_requested())
      throw Cancelled();
  }

  Host& host;
  PoolObserver* const observer;
  const std::size_t worker;
  Tally& tally;
  const StopLink::Ptr* link = nullptr;       // The running task's, if it has one.
  const std::stop_token* helping = nullptr;  // The stop of the loop that it helps with, if any.
  Places* places = nullptr;                  // The worker's, if its children may use them.
  unsigned depth = 0;                        // Tasks below this one that a full queue made it run.
  bool blocking = false;

 private:
  static inline thread_local constinit Frame* innermost_ = nullptr;
  Frame* const outer_;
};

// As with std::jthread, a task that can take a token is given one.
template <class F>
inline constexpr bool kTakesToken = std::is_invocable_v<F, std::stop_token>;

// Calls a task between the observer's hooks. `frame` is null for what no pool runs.
template <class F>
decltype(auto) call_task(F& task, const Frame* frame) {
  struct Watch {
    const Frame* watched;
    ~Watch() {
      if (watched != nullptr) watched->observer->after_task(watched->worker);
    }
  };
  const Watch watch{frame != nullptr && frame->observer != nullptr ? frame : nullptr};
  if (watch.watched != nullptr) frame->observer->before_task(frame->worker);
  if constexpr (kTakesToken<F>) {
    return std::move(task)(frame != nullptr ? frame->stop_token() : std::stop_token());
  } else {
    return std::move(task)();
  }
}

}  // namespace poolcheck::pool
