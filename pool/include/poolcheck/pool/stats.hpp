// What a pool says about itself.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>

#include "poolcheck/pool/errors.hpp"

namespace poolcheck {

// Running -> Draining -> Cancelling -> Stopped. Either middle phase may be skipped.
enum class PoolPhase : std::uint8_t { running, draining, cancelling, stopped };

// Bucket i counts the samples below 2^i nanoseconds that fit no earlier bucket.
struct DurationHistogram {
  static constexpr std::size_t kBuckets = 44;
  std::array<std::uint64_t, kBuckets> buckets{};

  static std::size_t bucket_of(std::chrono::nanoseconds duration) {
    const auto ticks = static_cast<std::uint64_t>(std::max<std::int64_t>(duration.count(), 0));
    return std::min<std::size_t>(std::bit_width(ticks), kBuckets - 1);
  }

  std::uint64_t samples() const {
    std::uint64_t total = 0;
    for (const std::uint64_t count : buckets) total += count;
    return total;
  }

  // A bound, at most twice too high, on the shortest `share` of the samples. Zero with no samples.
  std::chrono::nanoseconds quantile(double share) const {
    const double wanted = std::min(share, 1.0) * static_cast<double>(samples());
    std::uint64_t seen = 0;
    for (std::size_t i = 0; i < kBuckets; ++i) {
      seen += buckets[i];
      if (seen > 0 && static_cast<double>(seen) >= wanted) {
        return std::chrono::nanoseconds(std::int64_t{1} << i);
      }
    }
    return {};
  }
};

// While tasks are in flight the fields are read at slightly different moments. At rest they are
// exact, and submitted == completed + failed + cancelled + dropped + queue.size.
struct PoolStats {
  QueueState queue{};
  std::size_t workers = 0;
  std::size_t active = 0;  // Threads that are running the pool's tasks.

  std::uint64_t submitted = 0;  // Accepted; a refused task is not among them.
  std::uint64_t completed = 0;
  std::uint64_t failed = 0;
  std::uint64_t cancelled = 0;  // By a stop request, a purge or the pool's cancel.
  std::uint64_t dropped = 0;    // By an overflow policy.
  std::uint64_t refused = 0;
  std::uint64_t failed_thread_starts = 0;

  double idle_share = 0;  // Of all the workers' time so far, the part spent asleep.
  DurationHistogram waiting{};
  DurationHistogram running{};
};

}  // namespace poolcheck
