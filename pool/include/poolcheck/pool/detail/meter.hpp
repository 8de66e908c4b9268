// The counters behind PoolStats.
//
// All are relaxed: they publish nothing. Whoever needs them exact has waited for the pool to be
// idle, which orders every update before the read.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

#include "poolcheck/pool/detail/event.hpp"
#include "poolcheck/pool/detail/job.hpp"
#include "poolcheck/pool/stats.hpp"

namespace poolcheck::pool {

class Counter {
 public:
  void add() { count_.fetch_add(1, std::memory_order_relaxed); }
  // For a counter that one thread writes: no locked instruction.
  void add_alone() { count_.store(read() + 1, std::memory_order_relaxed); }
  std::uint64_t read() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_{0};
};

// How tasks ended. Each worker has its own, and all other threads share one.
class Tally {
 public:
  explicit Tally(bool shared) : shared_(shared) {}

  void count(Outcome outcome) { add(outcomes_[static_cast<std::size_t>(outcome)]); }
  // A task was run by its waiter, which left its entry vacant.
  void count_vacated() { add(vacated_); }
  // A task was accepted into a vacant entry.
  void count_refilled() { add(refilled_); }

  // This tally's share, which may be negative, of the vacant entries.
  std::int64_t vacant() const {
    const std::uint64_t vacated = vacated_.read();
    return static_cast<std::int64_t>(vacated - refilled_.read() - read(Outcome::spent));
  }

  void add_to(PoolStats& stats) const {
    stats.completed += read(Outcome::completed);
    stats.failed += read(Outcome::failed);
    stats.cancelled += read(Outcome::cancelled);
    stats.dropped += read(Outcome::dropped);
    stats.submitted += refilled_.read();
  }

 private:
  void add(Counter& counter) const { shared_ ? counter.add() : counter.add_alone(); }

  std::uint64_t read(Outcome outcome) const {
    return outcomes_[static_cast<std::size_t>(outcome)].read();
  }

  const bool shared_;
  std::array<Counter, static_cast<std::size_t>(Outcome::spent) + 1> outcomes_;
  Counter vacated_;
  Counter refilled_;
};

// Reading the clock costs more than an empty task, so only a sample is timed.
class Sampler {
 public:
  explicit Sampler(std::uint32_t every) : threshold_(every == 0 ? 0 : UINT64_MAX / every) {}

  // Scatters the positions, so that a periodic workload cannot fall in step with the sample.
  std::uint64_t stamp(std::uint64_t position) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return position * kGoldenRatio < threshold_ ? now() | 1 : 0;
  }

  // It wraps every two years.
  static std::uint64_t now() {
    return static_cast<std::uint64_t>(Clock::now().time_since_epoch().count()) & kTimeMask;
  }

  void record(std::uint64_t queued_at, std::uint64_t started_at) {
    waiting_[bucket_between(queued_at - 1, started_at)].add();
    running_[bucket_between(started_at, now())].add();
  }

  void add_to(PoolStats& stats) const {
    if (threshold_ == 0) return;
    for (std::size_t i = 0; i < DurationHistogram::kBuckets; ++i) {
      stats.waiting.buckets[i] = waiting_[i].read();
      stats.running.buckets[i] = running_[i].read();
    }
  }

 private:
  static constexpr std::uint64_t kTimeMask = (std::uint64_t{1} << Job::Label::kTimeBits) - 1;

  static std::size_t bucket_between(std::uint64_t start, std::uint64_t end) {
    return DurationHistogram::bucket_of(Clock::duration((end - start) & kTimeMask));
  }

  const std::uint64_t threshold_;
  alignas(64) std::array<Counter, DurationHistogram::kBuckets> waiting_;
  std::array<Counter, DurationHistogram::kBuckets> running_;
};

}  // namespace poolcheck::pool
