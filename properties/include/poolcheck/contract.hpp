// What a pool promises. Valid as C++17.
#pragma once

#include <chrono>
#include <cstddef>

namespace poolcheck {

// What the destructor does with tasks that have not started. `dropped` lets it run some too.
enum class Backlog { runs, dropped };

enum class WhenFull { unbounded, blocks, rejects, drops_newest, drops_oldest, caller_runs };

// What becomes of a task's exception.
enum class OnThrow {
  automatic,  // `contained` where submit returns a future, else `forbidden`.
  contained,  // It goes to the future, to a handler, or nowhere.
  rethrown,   // A later wait or submit throws it, once.
  forbidden,  // Tasks must not throw.
};

// What a submit does once the pool has been closed.
enum class AfterClose {
  refuses,
  ignores,    // It seems to succeed, and the task never runs.
  restarts,   // The pool opens again.
  undefined,  // It must not be tried.
};

enum class Threads {
  joined,    // They have ended when the destructor returns.
  detached,  // They end soon after.
  shared,    // They belong to the process, which also decides how many there are.
};

struct Contract {  // Append only: designated initialisers depend on the order.
  Backlog destructor = Backlog::runs;
  WhenFull when_full = WhenFull::unbounded;
  OnThrow on_throw = OnThrow::automatic;
  AfterClose after_close = AfterClose::refuses;
  Threads threads = Threads::joined;

  // Assumed unless denied.
  bool submit_from_task = true;
  bool concurrent_submit = true;  // Any thread may submit while others use the pool.
  bool concurrent_wait = true;    // Any thread may wait for idle while others use the pool.
  bool multiple_pools = true;
  bool work_conserving = true;  // No task stays queued while a worker is free.
  bool exact_capacity = true;   // The queue is full at Setup::capacity, no sooner and no later.

  // Assumed only when claimed.
  bool fifo = false;
  bool elastic = false;       // It may start empty, shrink to nothing and grow to max_workers.
  bool caller_helps = false;  // A thread that waits may run tasks.
  bool pause_keeps_backlog = false;  // While paused, waits and the destructor skip queued tasks.
  bool concurrent_close = false;     // Any number of closes, from any threads.
  bool nested_wait = false;          // A task may wait for its child's future, even on one worker.
  bool destroy_from_task = false;
  bool reentrant_captures = false;  // The destructor of a task's capture may submit.

  // Deny it when the adapter cannot pass Setup::workers on to the pool.
  bool exact_workers = true;
  // Claim it when a call that takes no timeout gives up after a long one of the pool's own, as a
  // destructor that waits ten seconds for its workers. No deadline is then made to pass early.
  bool own_deadlines = false;
};

// What the adapter's constructor builds.
struct Setup {
  std::size_t workers = 1;
  std::size_t capacity = 1;     // Queued tasks, not running ones. Never 0.
  std::size_t max_workers = 1;  // Above `workers` only for an elastic pool.
  std::chrono::milliseconds keep_alive{1};
};

// An adapter's stats() returns this, or any type with some of these members.
struct Stats {
  static constexpr long long kUnknown = -1;
  long long submitted = kUnknown;  // With or without the refused ones.
  long long completed = kUnknown;  // With or without the failed ones.
  long long failed = kUnknown;
  long long cancelled = kUnknown;  // Only its sum with `dropped` is judged.
  long long refused = kUnknown;
  long long dropped = kUnknown;
  long long queued = kUnknown;
  long long active = kUnknown;
};

}  // namespace poolcheck
