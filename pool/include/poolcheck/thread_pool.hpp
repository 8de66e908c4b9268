// The reference pool. docs/reference-pool.md is its manual.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <type_traits>
#include <utility>

#include "poolcheck/pool/cpu_count.hpp"
#include "poolcheck/pool/detail/admission.hpp"
#include "poolcheck/pool/detail/bind.hpp"
#include "poolcheck/pool/detail/core.hpp"
#include "poolcheck/pool/future.hpp"
#include "poolcheck/pool/options.hpp"
#include "poolcheck/pool/stats.hpp"
#include "poolcheck/pool/this_task.hpp"

namespace poolcheck {
namespace pool {
class Batch;
}

// What try_post() returns. True if the task was accepted.
struct [[nodiscard]] Posting {
  std::optional<Refusal> refusal;
  explicit operator bool() const { return !refusal; }
};

// What try_submit() returns. The future is empty if the task was refused.
template <class T>
struct [[nodiscard]] Submission : Posting {
  Future<T> future;
};

// Every member may be called from any thread, the pool's own tasks included, and at the same time
// as any other but the destructor. No task, capture's destructor or handler runs under a lock.
//
// A task is any callable, with arguments that are stored by value as std::thread stores them. It
// is given a std::stop_token first if it can take one. What came before its submit is visible to
// it.
class ThreadPool {
 public:
  ThreadPool() : ThreadPool(PoolOptions{}) {}

  // Throws std::invalid_argument for an option out of range. If a thread cannot be started, joins
  // those that were and throws that error.
  explicit ThreadPool(PoolOptions options)
      : core_(std::make_shared<pool::Core>(checked(std::move(options)))) {
    core_->start();
  }

  // Drains. From one of the pool's own tasks, it first finishes every other task that is not
  // waiting for that one, whose thread is then left to end by itself.
  ~ThreadPool() { core_->destroy(); }

  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  // Returns the task's future, or throws Refused. May wait for room, as `when_full` says.
  template <class F, class... Args>
  requires pool::Runnable<F, Args...>
  auto submit(const TaskOptions& options, F&& task, Args&&... args) {
    auto sent =
        submit_task(options, true, pool::bind(std::forward<F>(task), std::forward<Args>(args)...));
    if (!sent) throw Refused(*sent.refusal);
    return std::move(sent.future);
  }

  // As submit(), with no future. What the task throws goes to `on_error`.
  template <class F, class... Args>
  requires pool::Runnable<F, Args...>
  void post(const TaskOptions& options, F&& task, Args&&... args) {
    const Posting sent =
        post_task(options, true, pool::bind(std::forward<F>(task), std::forward<Args>(args)...));
    if (!sent) throw Refused(*sent.refusal);
  }

  // These two return a refusal instead of throwing it, and wait for room only with a `timeout`.
  template <class F, class... Args>
  requires pool::Runnable<F, Args...>
  auto try_submit(const TaskOptions& options, F&& task, Args&&... args) {
    return submit_task(options, false,
                       pool::bind(std::forward<F>(task), std::forward<Args>(args)...));
  }

  template <class F, class... Args>
  requires pool::Runnable<F, Args...> Posting try_post(const TaskOptions& options, F&& task,
                                                       Args&&... args) {
    return post_task(options, false,
                     pool::bind(std::forward<F>(task), std::forward<Args>(args)...));
  }

  // The same four with default options.
  template <class... Call>
  requires pool::Runnable<Call...>
  auto submit(Call&&... call) { return submit(TaskOptions{}, std::forward<Call>(call)...); }
  template <class... Call>
  requires pool::Runnable<Call...>
  void post(Call&&... call) { post(TaskOptions{}, std::forward<Call>(call)...); }
  template <class... Call>
  requires pool::Runnable<Call...>
  auto try_submit(Call&&... call) { return try_submit(TaskOptions{}, std::forward<Call>(call)...); }
  template <class... Call>
  requires pool::Runnable<Call...> Posting try_post(Call&&... call) {
    return try_post(TaskOptions{}, std::forward<Call>(call)...);
  }

  // Blocks until nothing is queued or running. The tasks' writes are then visible, and their
  // captures destroyed. One of the pool's own tasks helps, and waits neither for itself nor for
  // tasks that are waiting for it. The other two forms return false if they give up.
  void wait_idle() { share()->wait_idle({}); }
  bool wait_idle(std::stop_token stop) { return share()->wait_idle({.stop = std::move(stop)}); }
  template <class Rep, class Period>
  bool wait_idle_for(std::chrono::duration<Rep, Period> timeout) {
    return share()->wait_idle({.deadline = pool::deadline_after(timeout)});
  }

  // Refuses every later task and every blocked submit. The backlog still runs. Does not wait.
  void close() { share()->close(); }

  // Closes, ends any pause, runs the backlog and joins the workers. From one of the pool's own
  // tasks, this and cancel() return without waiting.
  void drain() { share()->drain(); }

  // Closes, cancels the backlog, asks the running tasks to stop, and joins the workers.
  void cancel() { share()->cancel(); }

  // Drains. If that takes longer than `timeout`, cancels and returns false.
  template <class Rep, class Period>
  bool drain_for(std::chrono::duration<Rep, Period> timeout) {
    return share()->drain_within({.deadline = pool::deadline_after(timeout)});
  }

  // No task leaves the queue to run between these two. Pauses do not nest.
  void pause() { share()->pause(); }
  void resume() { share()->resume(); }

  // Cancels the queued tasks and returns their number. The pool stays open.
  std::size_t purge() { return share()->purge(); }

  // Sets the core count and does not wait: a surplus worker leaves after the task that it has.
  // A thread that cannot be started now is tried again when there is work for it.
  void resize(std::size_t workers) {
    require_range("workers", workers, 1, kMaxPoolWorkers);
    share()->resize(workers);
  }

  // The core count.
  std::size_t workers() const { return core_->crew.core(); }
  // Whether a task submitted now would probably start at once.
  bool has_idle_worker() const {
    return core_->crew.has_idle() && core_->queue.empty() && !core_->queue.held();
  }
  PoolPhase phase() const { return core_->phase(); }
  PoolStats stats() const { return core_->stats(); }

 private:
  friend class pool::Batch;

  static void require_range(const char* name, std::size_t value, std::size_t low,
                            std::size_t high) {
    if (value >= low && value <= high) return;
    throw std::invalid_argument(
        std::string("ThreadPool: ") + name + " is " + std::to_string(value) + ", but must be at " +
        (value < low ? "least " : "most ") + std::to_string(value < low ? low : high));
  }

  static PoolOptions checked(PoolOptions options) {
    if (options.workers == 0) {
      const std::size_t most = options.max_workers != 0 ? options.max_workers : kMaxPoolWorkers;
      options.workers = std::min(available_cpus(), most);
    }
    require_range("workers", options.workers, 1, kMaxPoolWorkers);
    require_range("capacity", options.capacity, 1, kUnbounded);
    require_range("max_stand_ins", options.max_stand_ins, 0, kMaxPoolWorkers);
    if (options.max_workers != 0) {
      require_range("max_workers", options.max_workers, options.workers, kMaxPoolWorkers);
    }
    return options;
  }

  // Keeps the core alive through a call during which a task may destroy this object.
  std::shared_ptr<pool::Core> share() const { return core_; }

  // Null if only the pool can stop the task. A child shares its parent's link unless it can also
  // be stopped alone, by a token or through its future.
  pool::StopLink::Ptr link_for(const TaskOptions& options, const pool::Frame* frame, bool future,
                               bool takes_token) const {
    const pool::StopLink::Ptr* parent =
        frame != nullptr && !options.detached ? frame->link : nullptr;
    if (options.stop.stop_possible() || (future && (takes_token || parent != nullptr))) {
      return new_link(options.stop, parent);
    }
    return parent != nullptr ? *parent : nullptr;
  }

  [[gnu::noinline]] pool::StopLink::Ptr new_link(const std::stop_token& own,
                                                 const pool::StopLink::Ptr* parent) const {
    return std::make_shared<pool::StopLink>(core_->stop_token(), own,
                                            parent != nullptr ? *parent : nullptr);
  }

  template <class F>
  Posting post_task(const TaskOptions& options, bool may_wait, F&& task) {
    using Body = pool::Posted<std::decay_t<F>>;
    const auto link = link_for(options, pool::Frame::inside(core_.get()), false, false);
    pool::Job job(std::in_place_type<Body>, std::in_place, std::forward<F>(task));
    if (link) job = pool::Job(std::in_place_type<pool::Stoppable>, link, std::move(job));
    return admit(job, options, link.get(), may_wait, prepare(options, link.get()));
  }

  template <class F>
  auto submit_task(const TaskOptions& options, bool may_wait, F&& task) {
    using Callable = std::decay_t<F>;
    using T = pool::ResultOf<Callable>;
    pool::Frame* const frame = pool::Frame::inside(core_.get());
    const auto link = link_for(options, frame, true, pool::kTakesToken<Callable>);
    auto* state = new pool::TaskState<T, Callable>(std::in_place, std::forward<F>(task));
    Future<T> future{pool::StateRef<pool::Result<T>>(state)};
    pool::Promised promised(state);
    state->attach(*core_, core_->options.spin, link);
    const bool wanted = prepare(options, link.get());
    if (wanted && frame != nullptr && core_->fork(promised, options, *frame)) {
      return Submission<T>{{}, std::move(future)};
    }
    pool::Job job(std::in_place_type<pool::Promised>, std::move(promised));
    const Posting sent = admit(job, options, link.get(), may_wait, wanted);
    return Submission<T>{sent, sent ? std::move(future) : Future<T>()};
  }

  // The last step before the queue. False if the task has been stopped already.
  bool prepare(const TaskOptions& options, const pool::StopLink* link) const {
    if (options.priority < -kMaxPriority || options.priority > kMaxPriority) {
      throw std::invalid_argument("ThreadPool: priority must be from -100 to 100");
    }
    if (core_->options.observer != nullptr) core_->options.observer->before_enqueue();
    return link == nullptr || !link->stop_requested();
  }

  [[gnu::flatten]] Posting admit(pool::Job& job, const TaskOptions& options,
                                 const pool::StopLink* link, bool may_wait, bool wanted) {
    pool::Core& core = *core_;
    if (wanted && core.enqueue(job, options) == pool::Push::accepted) return {};
    return admit_slowly(core, job, options, link, may_wait);
  }

  [[gnu::noinline]] static Posting admit_slowly(pool::Core& core, pool::Job& job,
                                                const TaskOptions& options,
                                                const pool::StopLink* link, bool may_wait) {
    const std::stop_token stop = link != nullptr ? link->token() : std::stop_token();
    return {pool::Admission(core, job, options, stop, may_wait).decide()};
  }

  const std::shared_ptr<pool::Core> core_;
};

}  // namespace poolcheck
