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
  void count(Outcome outcome, bool alone) {
    Counter& counter = counters_[static_cast<std::size_t>(outcome)];
    alone ? counter.add_alone() : counter.add();
  }

  void add_to(PoolStats& stats) const {
    stats.completed += read(Outcome::completed);
    stats.failed += read(Outcome::failed);
    stats.cancelled += read(Outcome::cancelled);
    stats.dropped += read(Outcome::dropped);
  }

 private:
  std::uint64_t read(Outcome outcome) const {
    return counters_[static_cast<std::size_t>(outcome)].read();
  }

  std::array<Counter, static_cast<std::size_t>(Outcome::spent)> counters_;
};

// Reading the clock costs more than an empty task, so only a sample is timed.
class Sampler {
 public:
  explicit Sampler(std::uint32_t every) : threshold_(every == 0 ? 0 : UINT64_MAX / every) {}

  // Scatters the positions, so that a periodic workload cannot fall in step with the sample.
  void stamp(Job& job, std::uint64_t position) const {
    constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    if (position * kGoldenRatio < threshold_) job.queued_at = now() | 1;
  }

  static std::int64_t now() { return Clock::now().time_since_epoch().count(); }

  void record(std::int64_t queued_at, std::int64_t started_at) {
    waiting_[DurationHistogram::bucket_of(Clock::duration(started_at - queued_at))].add();
    running_[DurationHistogram::bucket_of(Clock::duration(now() - started_at))].add();
  }

  void add_to(PoolStats& stats) const {
    if (threshold_ == 0) return;
    for (std::size_t i = 0; i < DurationHistogram::kBuckets; ++i) {
      stats.waiting.buckets[i] = waiting_[i].read();
      stats.running.buckets[i] = running_[i].read();
    }
  }

 private:
  const std::uint64_t threshold_;
  alignas(64) std::array<Counter, DurationHistogram::kBuckets> waiting_;
  std::array<Counter, DurationHistogram::kBuckets> running_;
};

}  // namespace poolcheck::pool
