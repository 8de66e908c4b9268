// What can be chosen for a pool, and for one task.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <stop_token>

#include "poolcheck/pool/dead_letter.hpp"
#include "poolcheck/pool/errors.hpp"
#include "poolcheck/pool/observer.hpp"

namespace poolcheck {

inline constexpr std::size_t kUnbounded = static_cast<std::size_t>(-1);
inline constexpr std::size_t kDefaultCapacity = 1024;
inline constexpr std::size_t kMaxPoolWorkers = 4096;
inline constexpr int kMaxPriority = 100;

// What a submit does when its task does not fit and no worker can be added.
enum class Overflow : std::uint8_t {
  block,        // Waits for room. One of the pool's own tasks runs the new task instead.
  reject,       // Refuses.
  drop_newest,  // Accepts the new task and drops it.
  drop_oldest,  // Drops the tasks that have waited longest.
  drop_lowest,  // Drops the newest tasks of the lowest priority, which may be the new one.
  caller_runs,  // Runs the new task on the submitting thread.
};

enum class QueueOrder : std::uint8_t { fifo, priority };

struct TaskOptions {
  // From -kMaxPriority to kMaxPriority. Higher starts sooner, and is dropped later.
  int priority = 0;
  // Whose quota the task counts against.
  std::uint64_t tenant = 0;
  // Its cost against `max_bytes` while it is queued.
  std::size_t bytes = 0;
  // Ends a wait for room, cancels the task until it starts, and reaches it while it runs.
  std::stop_token stop{};
  // How long the submit may wait for room.
  std::optional<std::chrono::nanoseconds> timeout{};
  // Replaces the pool's policy and handler for this task.
  std::optional<Overflow> when_full{};
  // Ignores the stop of the task that submits it.
  bool detached = false;
};

struct PoolOptions {
  // The core count. 0: as many as affinity and the cgroup quota let this process run at once.
  std::size_t workers = 0;
  // Queued tasks, not counting those that run. At least 1; may be kUnbounded.
  std::size_t capacity = kDefaultCapacity;
  Overflow when_full = Overflow::block;

  // A full queue adds workers up to this count. They leave after `keep_alive` with nothing to do.
  std::size_t max_workers = 0;
  std::chrono::milliseconds keep_alive = std::chrono::seconds(10);
  // Starts one worker, and the rest of the core count as work arrives.
  bool lazy_start = false;
  // Most workers that may stand in for those inside a BlockingRegion.
  std::size_t max_stand_ins = 256;

  QueueOrder order = QueueOrder::fifo;
  // A task is overtaken only by those submitted within this many tasks after it, for each level
  // of priority that they have over it. So nothing starves.
  std::uint32_t ageing = 64;
  // Most tasks that one tenant may have queued. Unless 0, tenants also take turns.
  std::size_t tenant_quota = 0;
  // Bounds the sum of the queued tasks' `bytes`.
  std::size_t max_bytes = kUnbounded;

  // The handlers run with no lock held, on any thread, perhaps on several at once.
  // Chooses the policy for a task that does not fit, in place of `when_full`.
  std::function<Overflow(const Refusal&, const TaskOptions&)> on_full{};
  // Gets each task that is dropped, purged, or left queued at a cancel. Must not throw.
  std::function<void(DeadLetter)> on_dropped{};
  // Gets what a posted task throws, which otherwise goes to stderr. Must not throw.
  std::function<void(std::exception_ptr)> on_error{};

  // About one task in this many is timed for the histograms. 0: none.
  std::uint32_t sample_every = 256;
  // How many times a thread looks again before it sleeps.
  std::uint16_t spin = 48;

  ThreadFactory thread_factory{};
  // Must outlive the pool's workers.
  PoolObserver* observer = nullptr;
};

}  // namespace poolcheck
