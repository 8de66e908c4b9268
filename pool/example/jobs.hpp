// The service's state: a pool, and the futures of its recent tasks. It knows nothing of HTTP.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <variant>

#include "poolcheck/thread_pool.hpp"
#include "settings.hpp"

namespace task_service {

using TaskId = std::uint64_t;

// Thread-safe.
class Jobs {
 public:
  explicit Jobs(const Limits& limits);

  std::variant<TaskId, poolcheck::Refusal> start(std::chrono::milliseconds duration);

  // Empty for a task that never existed or has been forgotten.
  std::optional<poolcheck::TaskStatus> status_of(TaskId id) const;

  poolcheck::ThreadPool& pool() { return pool_; }

 private:
  const std::size_t remembered_;
  poolcheck::ThreadPool pool_;

  mutable std::mutex mutex_;
  TaskId last_id_ = 0;
  std::map<TaskId, poolcheck::Future<void>> tasks_;
};

}  // namespace task_service
