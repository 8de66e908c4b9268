// The worker threads: how many there are, and which of them sleep.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <utility>
#include <vector>

#include "poolcheck/pool/cpu_count.hpp"
#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/meter.hpp"
#include "poolcheck/pool/detail/places.hpp"
#include "poolcheck/pool/detail/queue.hpp"

namespace poolcheck::pool {

// A place for one worker. It outlives the thread and is used again.
struct alignas(kFalseSharingRange) Seat {
  explicit Seat(std::size_t number) : index(number) {}

  const std::size_t index;
  Tally tally{false};
  Places places;
  std::size_t streak = 0;           // The jobs that it last ran in a row. Fixed while it sleeps.
  std::atomic<bool> asleep{false};  // Written under the crew's mutex.
  Event wake;
  // Guarded by the crew's mutex.
  std::thread thread;
  int cpu = 0;  // Where it fell asleep.
  bool occupied = false;
  bool hiring = false;  // Somebody is creating its thread.
};

// A worker is working, searching or asleep. While the queue has work, either somebody searches or
// there is nobody left to call. Each side keeps that true by writing, then reading, seq_cst:
//   a submitter pushes, then calls a worker if nobody searches;
//   a worker stops searching, then calls another (or stays up) if the queue has work.
// So a submit makes no system call while a worker is searching, or while all are working.
class Crew {
 public:
  // What the crew needs from its pool.
  class Employer {
   public:
    virtual std::function<void()> thread_body(Seat& seat) = 0;
    // A worker has left, or the creation of one has ended.
    virtual void crew_changed() = 0;

   protected:
    ~Employer() = default;
  };

  Crew(const PoolOptions& options, const Queue& queue, Employer& employer)
      : options_(options), queue_(queue), employer_(employer), core_(options.workers) {}

  // Starts up to `count` of the missing core workers. Returns what stopped it, if anything did.
  std::exception_ptr fill(std::size_t count) {
    for (; count > 0; --count) {
      Lock lock(mutex_);
      if (live_ >= core_ || queue_.closed()) break;
      if (std::exception_ptr error = hire(lock)) return error;
    }
    return nullptr;
  }

  bool might_grow() const { return options_.max_workers != 0 || callable_.load(); }

  // Adds a missing worker, or else one beyond the core count. False if it may not, or cannot.
  bool grow() {
    Lock lock(mutex_);
    if (queue_.closed()) return false;
    if (live_ < limit()) return !hire(lock);
    if (core_ + extra_ >= options_.max_workers || live_ > limit()) return false;
    ++extra_;
    if (!hire(lock)) return true;
    lock.lock();
    if (extra_ > 0) --extra_;
    publish();
    return false;
  }

  void resize(std::size_t workers) {
    const Lock lock(mutex_);
    core_ = workers;
    extra_ = std::min(extra_, options_.max_workers - std::min(options_.max_workers, core_));
    rouse_all();
  }

  void set_blocking(bool blocking) {
    {
      const Lock lock(mutex_);
      blocking ? ++blocked_ : --blocked_;
      shed();
    }
    call_if_needed();
  }

  bool should_call() const { return callable_.load() && searching_.load() == 0; }
  bool has_idle() const { return callable_.load() || searching_.load() != 0; }

  // Wakes or starts one worker, unless one is searching. A failure to start one is only counted:
  // there is always another, which will get to the work.
  [[gnu::noinline]] void call() {
    Lock lock(mutex_);
    if (searching_.load() != 0) return;
    if (!sleepers_.empty()) {
      wake_one(lock);
    } else if (live_ < limit() && queue_.has_work()) {
      hire(lock);
    }
  }

  void call_if_needed() {
    if (should_call() && queue_.has_work()) call();
  }

  // Wakes a sleeper for each queued job that has no searcher.
  void call_for_backlog() {
    if (!callable_.load()) return;
    for (std::size_t jobs = queue_.size(); jobs > 0 && queue_.has_work(); --jobs) {
      Lock lock(mutex_);
      if (sleepers_.empty() || searching_.load() >= queue_.size()) return;
      wake_one(lock);
    }
  }

  void call_all() {
    const Lock lock(mutex_);
    rouse_all();
  }

  // A new worker starts by searching, and a sleeper wakes searching. A submitter that counts itself
  // as a searcher puts off all calls until it stops.
  void start_searching() { searching_.fetch_add(1); }
  std::size_t searchers() const { return searching_.load(); }
  void stop_searching() {
    if (searching_.fetch_sub(1) == 1) call_if_needed();
  }

  // There are more workers than allowed, and the next to rest will leave.
  bool overstaffed() const { return overstaffed_.load(); }

  enum class Rest : std::uint8_t { woken, work_pending, dismissed };

  // For a searching worker that found nothing. Once dismissed, it must call leave().
  Rest rest(Seat& seat, bool may_sleep) {
    Lock lock(mutex_);
    if (surplus() || queue_.finished()) return dismiss(lock);
    account();
    seat.asleep = true;
    seat.cpu = current_cpu();
    sleepers_.push_back(&seat);
    publish();
    searching_.fetch_sub(1);

    const bool work_pending = queue_.has_work();
    bool expired = false;
    if (may_sleep && !work_pending && !queue_.finished()) {
      const Deadline end = extra_ > 0 ? deadline_after(options_.keep_alive) : std::nullopt;
      lock.unlock();
      if (seat.wake.wait([&] { return !seat.asleep.load(); }, {.deadline = end})) {
        return Rest::woken;
      }
      lock.lock();
      expired = seat.asleep;
    }
    if (seat.asleep) rouse(std::find(sleepers_.begin(), sleepers_.end(), &seat));
    if (expired && extra_ > 0 && !queue_.has_work()) {
      --extra_;
      if (surplus()) return dismiss(lock);
      publish();
    }
    return work_pending ? Rest::work_pending : Rest::woken;
  }

  // The last thing that a worker does.
  void leave(Seat& seat) {
    {
      const Lock lock(mutex_);
      seat.occupied = false;
      ++departures_;
    }
    employer_.crew_changed();
  }

  // Whether no more than `staying` threads have yet to leave.
  bool down_to(std::size_t staying) const {
    const Lock lock(mutex_);
    std::size_t present = 0;
    for (const auto& seat : seats_) present += seat->occupied ? 1 : 0;
    return hiring_ == 0 && present <= staying;
  }

  // Joins the threads that have left and lets go of the rest. Only once the queue is finished.
  // A second caller waits for the first.
  void disband() {
    const Lock joining(disband_mutex_);
    Lock lock(mutex_);
    for (const auto& seat : seats_) {
      std::thread thread = std::move(seat->thread);
      if (!thread.joinable()) continue;
      const bool gone = !seat->occupied && thread.get_id() != std::this_thread::get_id();
      lock.unlock();
      gone ? thread.join() : thread.detach();
      lock.lock();
    }
  }

  std::size_t core() const {
    const Lock lock(mutex_);
    return core_;
  }

  std::uint64_t departures() const {
    const Lock lock(mutex_);
    return departures_;
  }

  std::int64_t vacant_entries() const {
    const Lock lock(mutex_);
    std::int64_t vacant = 0;
    for (const auto& seat : seats_) vacant += seat->tally.vacant();
    return vacant;
  }

  void add_to(PoolStats& stats) {
    const Lock lock(mutex_);
    account();
    stats.workers = live_;
    stats.failed_thread_starts = failed_starts_;
    stats.idle_share = alive_seconds_ > 0 ? asleep_seconds_ / alive_seconds_ : 0;
    for (const auto& seat : seats_) seat->tally.add_to(stats);
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  // The private members all need mutex_. Those that are given the lock release it.

  std::size_t limit() const { return core_ + extra_ + std::min(blocked_, options_.max_stand_ins); }

  // A thread that may yet fail to start is no reason to dismiss one that has.
  bool surplus() const { return live_ > limit() + hiring_; }

  // Follows every change to the counts.
  void publish() {
    const auto set = [](std::atomic<bool>& flag, bool value) {
      if (flag.load() != value) flag.store(value);
    };
    set(callable_, !sleepers_.empty() || live_ < limit());
    set(overstaffed_, surplus());
  }

  // Precedes every change to the number of workers or of sleepers.
  void account() {
    const Clock::time_point now = Clock::now();
    const double seconds = std::chrono::duration<double>(now - accounted_).count();
    accounted_ = now;
    alive_seconds_ += seconds * static_cast<double>(live_);
    asleep_seconds_ += seconds * static_cast<double>(sleepers_.size());
  }

  Seat& rouse(std::vector<Seat*>::iterator sleeper) {
    Seat& seat = **sleeper;
    account();
    sleepers_.erase(sleeper);
    searching_.fetch_add(1);
    publish();
    seat.asleep.store(false);  // Last, because the worker goes on without the mutex.
    return seat;
  }

  // The latest sleeper has the warmest cache, and choosing it lets the others expire.
  Seat& rouse_one() { return rouse(sleepers_.end() - 1); }

  // A submitter and a worker that take turns on one CPU pay two context switches for each job, and
  // a busy system never parts them. A sleeper on another CPU can spin instead.
  Seat& rouse_partner() {
    constexpr std::chrono::microseconds kJustNow(20);
    if (Clock::now() - accounted_ > kJustNow || sleepers_.back()->streak != 1) return rouse_one();
    const int here = current_cpu();
    const auto is_elsewhere = [here](const Seat* seat) { return seat->cpu != here; };
    const auto other = std::find_if(sleepers_.rbegin(), sleepers_.rend(), is_elsewhere);
    return other == sleepers_.rend() ? rouse_one() : rouse(other.base() - 1);
  }

  void wake_one(Lock& lock) {
    Seat& seat = rouse_partner();
    lock.unlock();
    seat.wake.notify_all();
  }

  void rouse_all() {
    while (!sleepers_.empty()) rouse_one().wake.notify_all();
    publish();
  }

  // Publishes, and wakes a sleeper if that is what it takes for one to leave.
  void shed() {
    publish();
    if (surplus() && !sleepers_.empty()) rouse_one().wake.notify_all();
  }

  Rest dismiss(Lock& lock) {
    account();
    --live_;
    // Those that went to sleep while a closed queue still had a job are told by nobody else.
    queue_.finished() ? rouse_all() : shed();
    lock.unlock();
    stop_searching();
    return Rest::dismissed;
  }

  Seat& free_seat() {
    for (const auto& seat : seats_) {
      const bool mine = seat->thread.get_id() == std::this_thread::get_id();
      if (!seat->occupied && !seat->hiring && !mine) return *seat;
    }
    sleepers_.reserve(std::bit_ceil(seats_.size() + 1));  // So that rest() cannot throw.
    return *seats_.emplace_back(std::make_unique<Seat>(seats_.size()));
  }

  // Returns why it failed, if it did.
  std::exception_ptr hire(Lock& lock) noexcept {
    Seat* seat = nullptr;
    std::exception_ptr error;
    try {
      seat = &free_seat();
      account();
      seat->occupied = seat->hiring = true;
      ++live_;
      ++hiring_;
      publish();
      std::thread thread = std::move(seat->thread);
      lock.unlock();
      if (thread.joinable()) thread.join();
      thread = start_thread(*seat);
      lock.lock();
      seat->thread = std::move(thread);
    } catch (...) {
      error = std::current_exception();
      if (!lock) lock.lock();
      ++failed_starts_;
    }
    if (seat != nullptr) {
      seat->hiring = false;
      --hiring_;
      if (error) {
        seat->occupied = false;
        --live_;
      }
      shed();
    }
    lock.unlock();
    employer_.crew_changed();
    return error;
  }

  // Needs no lock.
  std::thread start_thread(Seat& seat) {
    std::function<void()> body = employer_.thread_body(seat);
    if (!options_.thread_factory) return std::thread(std::move(body));
    std::thread thread = options_.thread_factory(seat.index, std::move(body));
    if (!thread.joinable()) throw std::invalid_argument("the thread factory returned no thread");
    return thread;
  }

  const PoolOptions& options_;
  const Queue& queue_;
  Employer& employer_;

  // Written under mutex_, and read without it.
  std::atomic<bool> callable_{false};  // A worker sleeps, or one more may be started.
  std::atomic<bool> overstaffed_{false};

  alignas(kFalseSharingRange) std::atomic<std::size_t> searching_{0};

  alignas(kFalseSharingRange) std::mutex disband_mutex_;  // Taken before mutex_.
  mutable std::mutex mutex_;
  std::vector<std::unique_ptr<Seat>> seats_;
  std::vector<Seat*> sleepers_;
  std::size_t core_;
  std::size_t extra_ = 0;    // Allowed beyond the core count because the queue was full.
  std::size_t blocked_ = 0;  // Inside a BlockingRegion.
  std::size_t live_ = 0;     // Hired and not dismissed.
  std::size_t hiring_ = 0;   // Threads being created.
  std::uint64_t departures_ = 0;
  std::uint64_t failed_starts_ = 0;
  Clock::time_point accounted_;
  double alive_seconds_ = 0;
  double asleep_seconds_ = 0;
};

}  // namespace poolcheck::pool
