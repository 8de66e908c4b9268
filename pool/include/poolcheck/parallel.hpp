// Loops and fork-join on a ThreadPool.
//
// The caller does the work and idle workers join in, so these finish whatever state the pool is
// in: full, paused or closed. They may be nested, and called from the pool's own tasks. If a part
// throws, or the calling task is stopped, no further part starts; the call waits for those that
// did, then throws the first exception, or Cancelled.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>

#include "poolcheck/pool/detail/batch.hpp"
#include "poolcheck/thread_pool.hpp"

namespace poolcheck {

// Calls body(i) for each i from `first` up to but not including `last`, on up to pool.workers()
// threads at once. Each thread takes the next chunk when it is free, which evens out uneven work.
template <std::integral Index, class Body>
void parallel_for(ThreadPool& pool, std::type_identity_t<Index> first, Index last, Body&& body) {
  if (first >= last) return;
  constexpr std::size_t kChunksPerWorker = 16;
  // Unsigned arithmetic, so that a range wider than Index can express is still right.
  const auto start = static_cast<std::size_t>(first);
  const std::size_t length = static_cast<std::size_t>(last) - start;
  const std::size_t workers = pool.workers();
  const std::size_t chunks = std::min(length, workers * kChunksPerWorker);
  // Chunks shrink steadily to one index, so that the last to end keeps nobody waiting for long.
  const auto offset = [&](std::size_t chunk) {
    const std::size_t left = chunks - chunk;
    const std::size_t spare = length - chunks;
    const std::size_t whole = chunks * chunks;
    return length - left - spare / whole * left * left - spare % whole * left * left / whole;
  };
  pool::Batch::run(pool, chunks, std::min(workers, chunks) - 1, [&](std::size_t chunk) {
    for (std::size_t i = offset(chunk), end = offset(chunk + 1); i != end; ++i) {
      body(static_cast<Index>(start + i));
    }
  });
}

// Calls both, perhaps at the same time, so neither may wait for the other. A fork costs a few
// loads unless a worker is idle, which makes it fit for recursion down to tiny pieces.
template <class Left, class Right>
void parallel_invoke(ThreadPool& pool, Left&& left, Right&& right) {
  if (pool.has_idle_worker()) {
    pool::Batch::run(pool, 2, 1, [&](std::size_t part) {
      part == 0 ? static_cast<void>(left()) : static_cast<void>(right());
    });
  } else {
    pool::Frame::throw_if_loop_stopped();
    left();
    pool::Frame::throw_if_loop_stopped();
    right();
  }
}

}  // namespace poolcheck
