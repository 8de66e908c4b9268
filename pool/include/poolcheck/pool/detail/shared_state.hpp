// What a task shares with its future, whatever its type.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <stop_token>
#include <utility>

#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/frame.hpp"
#include "poolcheck/pool/detail/job.hpp"
#include "poolcheck/pool/detail/spin.hpp"

namespace poolcheck::pool {

struct Release {
  template <class State>
  void operator()(State* state) const {
    state->release();
  }
};

// One counted reference.
template <class State>
using StateRef = std::unique_ptr<State, Release>;

//   queued -> started -> ready      by whoever wins start(): a worker, or a task that waits
//   queued -> withdrawn and ready   in one step, by whoever wins withdraw()
//
// The flags and the reference count share a word, so that a withdrawal can take a reference in
// the step that resolves the future. It is born with two: the future's and the producer's.
class SharedState {
 public:
  SharedState() = default;
  SharedState(const SharedState&) = delete;
  SharedState& operator=(const SharedState&) = delete;

  // Called once, before the state is shared.
  void attach(const Host& host, std::uint16_t spin, const StopLink::Ptr& link) {
    host_ = &host;
    spin_ = spin;
    if (link) follow(link);
  }

  // Where to look for it among its worker's places. Set before the state is shared.
  void set_place(std::uint8_t place) { place_ = place; }
  std::uint8_t place() const { return place_; }

  void release() {
    // The only holder need not write: nobody else can take a reference to a ready state.
    const std::uint32_t word = word_.load();
    const bool alone = word < 2 * kReference && (word & kReady) != 0;
    if (alone || word_.fetch_sub(kReference) < 2 * kReference) destroy();
  }

  bool ready() const { return (word_.load() & kReady) != 0; }
  bool started() const { return (word_.load() & kStarted) != 0; }
  bool withdrawn() const { return (word_.load() & kWithdrawn) != 0; }
  bool withdrawn_for(CancelReason reason) const {
    return (word_.load() & (kWithdrawn | kReasonMask)) ==
           (kWithdrawn | static_cast<std::uint32_t>(reason));
  }
  // Only once ready.
  Outcome outcome() const { return withdrawn() ? Outcome::cancelled : outcome_; }

  // The task behind this future, which for a continuation is the first of its chain.
  SharedState& origin() { return origin_ ? *origin_ : *this; }

  // True for the one caller that must now call run().
  bool start() {
    std::uint32_t word = word_.load();
    while ((word & (kStarted | kReady)) == 0) {
      if (word_.compare_exchange_strong(word, word | kStarted)) return true;
    }
    return false;
  }

  // With `and_release`, the step that makes it ready also gives up the caller's reference. The
  // future's owner is then alone with the state, and frees it on the thread that allocated it.
  Outcome run(Frame& frame, bool and_release) {
    frame.link = link_ ? &link_ : nullptr;
    const Outcome outcome = produce(&frame);
    frame.link = nullptr;
    finish(and_release);
    return outcome;
  }

  // Makes a started state ready.
  void finish(bool and_release = false) {
    Event& became_ready = became_ready_;
    const std::uint32_t word = word_.fetch_add(and_release ? kReady - kReference : kReady);
    became_ready.notify_all();
    if ((word & kChained) != 0) {
      run_chain(next_);  // Which holds a reference until it has run.
    } else if (and_release && word < 2 * kReference) {
      destroy();
    }
  }

  // True if this call resolved the future. The queue entry destroys the task later.
  bool withdraw(CancelReason reason) {
    const std::uint32_t flags = kWithdrawn | kReady | static_cast<std::uint32_t>(reason);
    std::uint32_t word = word_.load();
    do {
      if ((word & (kStarted | kReady)) != 0) return false;
    } while (!word_.compare_exchange_strong(word, (word | flags) + kReference));
    run_chain(announce(word));
    release();
    return true;
  }

  bool cancel() {
    SharedState& task = origin();
    const bool in_time = task.withdraw(CancelReason::stop_requested);
    if (task.link_) task.link_->request_stop();
    return in_time;
  }

  // Runs `next`, which holds a reference to this state, when this is ready. At most once.
  void chain(SharedState& next) {
    origin().word_.fetch_add(kReference);
    next.origin_.reset(&origin());
    next.host_ = host_;
    next.spin_ = spin_;
    next_ = &next;
    if ((word_.fetch_or(kChained) & kReady) != 0) run_chain(&next);
  }

  bool wait(const std::stop_token& stop) {
    if (ready()) return true;
    if (Frame* frame = Frame::inside(host_)) return frame->host.await(*this, *frame, stop);
    return spin_until_ready() || sleep_until_ready({.stop = stop});
  }

  bool spin_until_ready() const {
    return spin_until(spin_, [this] { return ready(); });
  }

  bool sleep_until_ready(const Limit& limit) {
    return became_ready_.wait([this] { return ready(); }, limit);
  }

  // For a withdrawn task, and only by its queue entry.
  virtual void salvage() = 0;
  virtual void destroy_task() noexcept = 0;

 protected:
  virtual ~SharedState() = default;

  // Calls the task and keeps its value.
  virtual void invoke(const Frame* frame) = 0;

  // Only once ready. Gives up the exception, so that the thread that catches it also frees it.
  void throw_unless_completed() {
    const std::uint32_t word = word_.load();
    if ((word & kWithdrawn) != 0) throw Cancelled(static_cast<CancelReason>(word & kReasonMask));
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  static constexpr std::uint32_t kReasonMask = 3;
  static constexpr std::uint32_t kStarted = 4;
  static constexpr std::uint32_t kReady = 8;
  static constexpr std::uint32_t kWithdrawn = 16;
  static constexpr std::uint32_t kChained = 32;
  static constexpr std::uint32_t kReference = 64;

  struct Withdraw {
    void operator()() const { state->withdraw(state->link_->reason()); }
    SharedState* state;
  };
  using OnStop = std::stop_callback<Withdraw>;

  [[gnu::noinline]] void follow(const StopLink::Ptr& link) {
    link_ = link;
    on_stop_ = std::make_unique<OnStop>(link_->token(), Withdraw{this});
  }

  // Not inlined, or g++ takes each later use of another reference for a use after free.
  [[gnu::noinline]] void destroy() {
    on_stop_.reset();  // First, because it waits for a callback that is still reading this state.
    delete this;
  }

  Outcome produce(const Frame* frame) noexcept {
    try {
      invoke(frame);
    } catch (const Cancelled&) {
      error_ = std::current_exception();
      outcome_ = Outcome::cancelled;
    } catch (...) {
      error_ = std::current_exception();
      outcome_ = Outcome::failed;
    }
    destroy_task();
    return outcome_;
  }

  // Follows the step that set kReady in `word`. Returns the continuation that is now due.
  SharedState* announce(std::uint32_t word) {
    became_ready_.notify_all();
    return (word & kChained) != 0 ? next_ : nullptr;
  }

  // A loop, so that a long chain needs no deep stack.
  static void run_chain(SharedState* next) {
    while (next != nullptr) {
      const StateRef<SharedState> due(next);
      due->word_.fetch_or(kStarted);
      due->produce(nullptr);
      next = due->announce(due->word_.fetch_or(kReady));
    }
  }

  std::atomic<std::uint32_t> word_{2 * kReference};
  // Fixed before the state is shared.
  std::uint16_t spin_ = 0;
  std::uint8_t place_ = 0;
  // Written before kReady is set, and read after.
  Outcome outcome_ = Outcome::completed;
  std::exception_ptr error_;
  // Written before kChained is set, and read after.
  SharedState* next_ = nullptr;
  // Fixed before the state is shared.
  const Host* host_ = nullptr;
  StopLink::Ptr link_;
  std::unique_ptr<OnStop> on_stop_;
  StateRef<SharedState> origin_;

  // Kept here because each shared library may have its own table.
  Event& became_ready_ = shared_event(this);
};

}  // namespace poolcheck::pool
