// The parts of a pool, and the running of its jobs.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "poolcheck/pool/cpu_count.hpp"
#include "poolcheck/pool/detail/activity.hpp"
#include "poolcheck/pool/detail/crew.hpp"
#include "poolcheck/pool/detail/meter.hpp"
#include "poolcheck/pool/detail/queue.hpp"
#include "poolcheck/pool/detail/room.hpp"
#include "poolcheck/pool/options.hpp"

namespace poolcheck::pool {

// Each worker holds a share in it, so a task may destroy the ThreadPool that it runs on.
class Engine : public Host, public Crew::Employer, public std::enable_shared_from_this<Engine> {
 public:
  // Makes this thread busy inside the pool, if it was not, so that it may run or discard jobs.
  class Visit {
   public:
    explicit Visit(Engine& engine) : Visit(engine, Frame::inside(&engine)) {}
    ~Visit() {
      if (!outermost_) return;
      // If this visit emptied a closed queue, the workers have no other way to learn it.
      if (engine_.queue.finished()) engine_.crew.call_all();
      engine_.activity.leave();
    }

    // `outer` is Frame::inside(&engine).
    Visit(Engine& engine, const Frame* outer)
        : frame(engine, engine.options.observer, outer ? outer->worker : kNotAWorker,
                outer ? outer->tally : engine.visitors_tally_),
          engine_(engine),
          outermost_(outer == nullptr) {
      if (outermost_) {
        engine_.activity.enter();
      } else {
        frame.places = outer->places;
        frame.depth = outer->depth;
        frame.blocking = outer->blocking;
      }
    }

    Frame frame;

   private:
    Engine& engine_;
    const bool outermost_;
  };

  // Offers the job to the queue and sees that a worker comes for it.
  Push enqueue(Job& job, const TaskOptions& task) {
    return push(job, task, [this](const Job& /*accepted*/) { era.end(); });
  }

  // Queues a child through one of its worker's places. If that fails, `child` is as it was.
  bool fork(Promised& child, const TaskOptions& task, Frame& frame) {
    // An entry's priority, like its place in the order, would pass to the next child.
    if (frame.places == nullptr || task.priority != 0) return false;
    if (queue.closed() || queue.held()) return false;
    if (!frame.places->refill(child.state(), era.now())) return fork_anew(child, *frame.places);
    child.disown();
    frame.tally.count_refilled();
    return true;
  }

  // Runs a task that this thread has started while its entry is still queued.
  void run_awaited(SharedState& task, const Frame& waiter) {
    Visit visit(*this, &waiter);
    const bool taken = waiter.places != nullptr && waiter.places->vacate(task);
    waiter.tally.count_vacated();
    visit.frame.tally.count(task.run(visit.frame, taken));
  }

  bool take(Job& job) {
    if (!queue.take(job)) return false;
    room.job_left();
    return true;
  }

  // Runs and destroys the job.
  void execute(Job& job, Frame& frame) noexcept {
    const StopLink::Ptr* const outer_link = std::exchange(frame.link, nullptr);
    const std::uint64_t queued_at = job.label.queued_at();
    const std::uint64_t started_at = queued_at != 0 ? Sampler::now() : 0;
    const Outcome outcome = run_contained(job, frame);
    frame.link = nullptr;
    frame.helping = nullptr;
    if (queued_at != 0 && outcome != Outcome::spent) sampler_.record(queued_at, started_at);
    job.reset();
    frame.tally.count(outcome);
    frame.link = outer_link;
  }

  // Resolves the job's future, and gives the job to the dead-letter handler or destroys it.
  // False if it had been cancelled or run already.
  bool discard(Job job, CancelReason reason, Frame& frame) noexcept {
    const Outcome outcome = job.abandon(reason);
    const bool live = outcome == Outcome::dropped;
    frame.tally.count(live && reason != CancelReason::dropped ? Outcome::cancelled : outcome);
    if (live && options.on_dropped) options.on_dropped(DeadLetter(reason, std::move(job)));
    return live;
  }

  // Queue entries that hold nothing, because a waiter has run their task. May be briefly negative.
  std::int64_t vacant_entries() const { return crew.vacant_entries() + visitors_tally_.vacant(); }

  PoolStats stats() {
    PoolStats stats;
    stats.active = activity.busy();
    crew.add_to(stats);
    visitors_tally_.add_to(stats);
    sampler_.add_to(stats);
    const std::int64_t vacant = vacant_entries();
    stats.queue = queue.state();
    stats.queue.size -= std::clamp<std::int64_t>(vacant, 0, std::int64_t(stats.queue.size));
    stats.submitted += queue.pushed() + never_queued.read();
    // A child that moved into a place may have ended after its worker's tally was read.
    stats.submitted =
        std::max(stats.submitted, stats.completed + stats.failed + stats.cancelled + stats.dropped);
    stats.refused = refused.read();
    return stats;
  }

  std::stop_token stop_token() const final { return stop.get_token(); }
  bool stop_requested() const final { return stop.stop_requested(); }
  void set_blocking(bool blocking) noexcept final { crew.set_blocking(blocking); }

  const PoolOptions options;
  std::stop_source stop;  // Requested by cancel.
  Era era;
  Queue queue{options};
  Crew crew{options, queue, *this};
  // Notified when a job leaves the queue, a worker leaves the crew, or the pool closes or resumes.
  alignas(kFalseSharingRange) Room room{options, queue};
  alignas(kFalseSharingRange) Activity activity{queue};

  // Accepted, but run, dropped or cancelled on the spot.
  alignas(kFalseSharingRange) Counter never_queued;
  Counter refused;
  std::atomic<std::size_t> queued_helpers{0};  // See batch.hpp.

 protected:
  explicit Engine(PoolOptions chosen) : options(std::move(chosen)) {}
  ~Engine() = default;

 private:
  // Once a worker can take the job, which might destroy the pool, this touches the engine only
  // through a share of its own. `claimed(job)` comes before that.
  template <class Claimed>
  Push push(Job& job, const TaskOptions& task, Claimed claimed) {
    std::shared_ptr<Engine> to_call;
    const Push result = queue.push(job, task, [&](Job& accepted, std::uint64_t position) {
      accepted.label = {sampler_.stamp(position), task.priority};
      claimed(accepted);
      if (crew.should_call()) to_call = shared_from_this();
    });
    if (to_call && !queue.held()) crew.call();
    return result;
  }

  [[gnu::noinline]] bool fork_anew(Promised& child, Places& places) {
    Place* const place = places.next();
    if (place == nullptr) return false;
    Job ticket(std::in_place_type<Ticket>, *place);
    const std::uint64_t its_era = era.begin();
    return push(ticket, {}, [&](const Job& accepted) {
             places.open(child.state(), its_era, accepted.label.queued_at() != 0);
             child.disown();
           }) == Push::accepted;
  }

  std::function<void()> thread_body(Seat& seat) final {
    return [self = shared_from_this(), &seat] { self->work(seat); };
  }

  void crew_changed() final {
    activity.changed.notify_all();
    room.notify_all();
  }

  void work(Seat& seat) {
    if (options.observer != nullptr) options.observer->worker_started(seat.index);
    crew.start_searching();
    while (await_work(seat)) run_backlog(seat);
    if (options.observer != nullptr) options.observer->worker_stopping(seat.index);
    crew.leave(seat);
  }

  // In the lanes an entry has a priority, a tenant and a cost, which are its own task's. And a
  // policy that drops by age would take a new child for as old as its entry.
  bool reuses_entries() const {
    return queue.uses_ring() && !options.on_full && options.when_full != Overflow::drop_oldest &&
           options.when_full != Overflow::drop_lowest;
  }

  bool spin_for_work() const {
    return crew.searchers() <= max_spinners_ && !crew.overstaffed() && !queue.closed() &&
           spin_until(options.spin, [this] { return queue.ready(); });
  }

  // False once the worker is dismissed.
  bool await_work(Seat& seat) {
    for (Backoff backoff;;) {
      if ((queue.ready() || spin_for_work()) && !crew.overstaffed()) return true;
      const bool may_sleep =
          options.observer == nullptr || options.observer->before_sleep(seat.index);
      switch (crew.rest(seat, may_sleep)) {
        case Crew::Rest::dismissed: return false;
        case Crew::Rest::woken: backoff = {}; break;
        case Crew::Rest::work_pending: backoff.pause(); break;
      }
    }
  }

  void run_backlog(Seat& seat) {
    std::size_t streak = 0;
    activity.enter();
    if (Job job; take(job)) {
      crew.stop_searching();
      Frame frame(*this, options.observer, seat.index, seat.tally);
      if (reuses_entries()) frame.places = &seat.places;
      do {
        execute(job, frame);
        ++streak;
      } while (!crew.overstaffed() && take(job));
      crew.start_searching();
    }
    activity.leave();
    seat.streak = streak;
    // A worker at the heels of a stream of jobs would take each slot from under its producer.
    if (streak > 1 && max_spinners_ != 0) relax_cpu(kGiveWay);
  }

  Outcome run_contained(Job& job, Frame& frame) {
    try {
      return job.run(frame);
    } catch (const Cancelled&) {
      return Outcome::cancelled;
    } catch (const std::exception& error) {
      report_failure(error.what());
    } catch (...) {
      report_failure("an exception of unknown type");
    }
    return Outcome::failed;
  }

  void report_failure(const char* what) const {
    if (options.on_error) {
      options.on_error(std::current_exception());
    } else {
      std::fprintf(stderr, "poolcheck::ThreadPool: a posted task threw: %s\n", what);
    }
  }

  Tally visitors_tally_{true};
  // More spinners than this would take CPUs from the threads that they are waiting for.
  alignas(kFalseSharingRange) const std::size_t max_spinners_ = options.spin == 0
                                                                    ? 0
                                                                    : affinity_cpus() / 2;
  Sampler sampler_{options.sample_every};
};

}  // namespace poolcheck::pool
