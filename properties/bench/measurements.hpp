// Each is meant to be the only one in its process, and leaves the pool as it is.
#pragma once

#include <chrono>
#include <cstddef>
#include <utility>
#include <vector>

#include "poolcheck/properties/pool_table.hpp"

namespace poolcheck::properties::bench {

using Figures = std::vector<std::pair<const char*, double>>;

struct Load {
  std::size_t workers;
  bool blocking;
  std::chrono::microseconds task_length;
  std::chrono::microseconds duration;
};

// Throughput with a backlog; then the time from a submit to its task's start, with none.
Figures measure_speed(const detail::PoolTable& pool, const Load& load);

// Offers twice the capacity while every worker is held.
Figures measure_overload(const detail::PoolTable& pool);

// A way to close: this member, if it is not null, and then the destructor.
struct Ending {
  const char* name;
  void (*member)(void*);
};
std::vector<Ending> endings_of(const detail::PoolTable& pool);

// Closes a pool that has a backlog.
Figures measure_ending(const detail::PoolTable& pool, const Ending& ending);

}  // namespace poolcheck::properties::bench
