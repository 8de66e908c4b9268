// Pools with bugs that no short scenario shows.
#include <algorithm>
#include <chrono>
#include <set>

#include "../../../adapters/specimens/specimen.hpp"

namespace long_histories {

using namespace specimens;

enum class Bug {
  none,
  growth_forgets_wrap,
  batch_counts_as_one,
  purge_misses_batch,
  abandoned_ticket_blocks,
  paused_purge_wakes_nobody,
  second_resume_wakes_nobody,
  closed_queue_skips_last_in_line,
};

// The queue is a ring that doubles, and a worker takes two tasks at once from a long one.
class RingPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.work_conserving = false};

  RingPool(const Setup& setup, Bug bug) : MutexPool(bug) {
    start(setup, [this] { work(); });
  }
  ~RingPool() { stop_and_join(); }

  bool submit(Task task) {
    const Lock lock(mutex_);
    if (stopping_) return false;
    if (size_ == ring_.size()) grow();
    ring_[(head_ + size_++) % ring_.size()] = std::move(task);
    work_ready_.notify_one();
    return true;
  }

  void wait_idle() {
    Lock lock(mutex_);
    idle_.wait(lock, [this] { return size_ == 0 && taken_ == 0; });
  }

  void purge() {
    const Lock lock(mutex_);
    while (size_ != 0) take();
    ++purges_;
    idle_.notify_all();
  }

 private:
  void grow() {
    if (!has(Bug::growth_forgets_wrap)) {
      std::rotate(ring_.begin(), ring_.begin() + static_cast<int>(head_), ring_.end());
      head_ = 0;
    }
    ring_.resize(2 * ring_.size());
  }

  Task take() {
    --size_;
    return std::move(ring_[std::exchange(head_, (head_ + 1) % ring_.size())]);
  }

  void work() {
    Lock lock(mutex_);
    for (;;) {
      work_ready_.wait(lock, [this] { return stopping_ || size_ != 0; });
      if (size_ == 0) return;
      std::vector<Task> batch(size_ >= kLongQueue ? 2 : 1);
      for (Task& task : batch) task = take();
      std::size_t counted = has(Bug::batch_counts_as_one) ? 1 : batch.size();
      taken_ += counted;
      const std::size_t purges_before = purges_;
      for (Task& task : batch) {
        const bool was_purged = purges_ != purges_before && !has(Bug::purge_misses_batch);
        lock.unlock();
        if (!was_purged) task();
        task = {};
        lock.lock();
        if (counted != 0) --counted, --taken_;
        idle_.notify_all();
      }
    }
  }

  static constexpr std::size_t kLongQueue = 6;
  std::vector<Task> ring_{4};
  std::size_t head_ = 0, size_ = 0, taken_ = 0, purges_ = 0;
  std::condition_variable idle_;
};

// Submitters that find the queue full get in by the order of their tickets.
class TicketPool : MutexPool<Bug> {
 public:
  static constexpr Contract contract{.when_full = poolcheck::WhenFull::blocks,
                                     .exact_capacity = false};

  TicketPool(const Setup& setup, Bug bug) : MutexPool(bug), capacity_(setup.capacity) {
    start(setup, [this] { work(); });
  }
  ~TicketPool() { drain(); }

  bool submit(Task task) {
    return admit(std::move(task), [this](Lock& lock, auto ready) { room_.wait(lock, ready); });
  }

  bool submit_for(Task task, std::chrono::milliseconds timeout) {
    return admit(std::move(task),
                 [&](Lock& lock, auto ready) { room_.wait_for(lock, timeout, ready); });
  }

  void pause() {
    const Lock lock(mutex_);
    paused_ = true;
  }

  void resume() {
    const Lock lock(mutex_);
    paused_ = false;
    if (!work_was_held_) return;
    if (!has(Bug::second_resume_wakes_nobody) || !std::exchange(has_resumed_, true)) {
      work_ready_.notify_all();
    }
    work_was_held_ = false;
  }

  void purge() {
    const Lock lock(mutex_);
    queue_.clear();
    if (!has(Bug::paused_purge_wakes_nobody) || !paused_) room_.notify_all();
  }

  void drain() {
    {
      const Lock lock(mutex_);
      stopping_ = true;
      work_ready_.notify_all();
      if (has(Bug::closed_queue_skips_last_in_line)) {
        // As from a list of waiters with room for two.
        for (int woken = 0; woken < 2; ++woken) room_.notify_one();
      } else {
        room_.notify_all();
      }
    }
    crew_.join();
  }

 private:
  template <class Wait>
  bool admit(Task task, Wait wait) {
    Lock lock(mutex_);
    const std::size_t ticket = *line_.insert(next_ticket_++).first;
    const auto is_first = [&] { return ticket == *line_.begin(); };
    const auto may_enter = [&] { return is_first() && queue_.size() < capacity_; };
    wait(lock, [&] { return stopping_ || may_enter(); });
    if (stopping_) return false;
    const bool enters = may_enter();
    if (is_first() || !has(Bug::abandoned_ticket_blocks)) line_.erase(ticket);
    if (!line_.empty()) room_.notify_all();
    if (!enters) return false;
    queue_.push_back(std::move(task));
    work_ready_.notify_one();
    return true;
  }

  void work() {
    Lock lock(mutex_);
    for (;;) {
      while (!stopping_ && (paused_ || queue_.empty())) {
        if (!queue_.empty()) work_was_held_ = true;
        work_ready_.wait(lock);
      }
      if (queue_.empty()) return;
      if (!stopping_) room_.notify_all();
      run_next(lock);
    }
  }

  const std::size_t capacity_;
  std::condition_variable room_;
  std::set<std::size_t> line_;
  std::size_t next_ticket_ = 0;
  bool paused_ = false, work_was_held_ = false, has_resumed_ = false;
};

TWIN(RingPool);
SPECIMEN(RingPool, growth_forgets_wrap, "runs-at-most-once");
SPECIMEN(RingPool, batch_counts_as_one, "idle-means-idle");
SPECIMEN(RingPool, purge_misses_batch, "cancel-cancels");
TWIN(TicketPool);
SPECIMEN(TicketPool, abandoned_ticket_blocks, "no-hang");
SPECIMEN(TicketPool, paused_purge_wakes_nobody, "no-hang");
SPECIMEN(TicketPool, second_resume_wakes_nobody, "no-hang");
SPECIMEN(TicketPool, closed_queue_skips_last_in_line, "close-wakes-submitters");

}  // namespace long_histories
