// Everything that a report needs to know about one schedule. Plain data: it crosses processes.
// It is large, so keep it in mapped memory, where untouched pages cost nothing.
#pragma once

#include <array>
#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// Innermost first. Each address lies inside its instruction, so it needs no adjusting.
struct Stack {
  std::uint32_t depth;
  std::array<std::uintptr_t, 40> addresses;
};

// A loaded program or library. An address in [begin, end) is at `address - bias` in the file.
struct Module {
  std::uintptr_t begin, end, bias;
  std::array<char, 1024> path;
};

enum class ObjectKind : std::uint8_t {
  none,
  mutex,
  rwlock,
  condition,
  semaphore,
  barrier,
  once,
  atomic,  // Futex words too.
  harness,
  variable,  // Plain memory that races.
};

// Distinct for the objects of a schedule; 0 is no object.
using ObjectId = std::uint32_t;

enum class StepResult : std::uint8_t {
  ok,
  failed,    // A try-lock, compare-exchange or futex check that did not succeed.
  injected,  // A thread creation that a hook refused.
  timed_out,
  spurious,  // A wake that nobody asked for.
  unheard,   // A notify that found no waiter.
  stale,     // A load that read an older store than the newest.
};

enum class AccessKind : std::uint8_t { none, read, write, atomic_read, atomic_write, free };

struct Step {
  std::uint32_t number;  // Counts from 1; current_step() returns it until the next step begins.
  ThreadId thread;
  // spawn, join: that thread. notify_one: whom it woke. wake: who notified. Else kNoThread.
  ThreadId other;
  OperationKind operation;
  StepResult result;
  ObjectKind object_kind;
  std::uint8_t memory_order;  // As std::memory_order, for atomics and fences.
  bool preempts;
  AccessKind access;  // Of an `access` step.
  ObjectId object;
  std::uint32_t cause;   // wake: the step that notified. load: the step that stored. Else 0.
  std::uint32_t missed;  // Of a stale load: the step of the newest store.
  std::uintptr_t address;
  std::uint64_t value;       // Loaded or stored.
  std::int64_t nanoseconds;  // Virtual time.
  Stack stack;
};

// A thread as the schedule's end found it.
struct ThreadEnd {
  ThreadId parent;
  bool finished;
  bool blocked;
  OperationKind operation;  // What it waits to do: `wake` inside a condition or futex wait.
  ObjectKind object_kind;
  ObjectId object;
  ThreadId awaited;  // The lock's holder or the thread to join, else kNoThread.
  Stack stack;
};

struct Access {
  AccessKind kind;
  ThreadId thread;
  std::uint32_t size;
  std::uint32_t step;  // The thread's latest step before the access.
  std::uintptr_t address;
  Stack stack;
};

// A plain access to memory on which the schedule races.
struct RacyAccess {
  Access access;
  std::uintptr_t site;
  ObjectId variable;
  std::uint32_t events_before;  // Calls to note_event().
  bool is_announcement;         // The thread stops before it. If it goes on, the access is a step.
};

struct Trace {
  static constexpr std::uint32_t kCapacity = 20'000;
  // A livelock's trace has a few rounds of its spins, and then this many more steps to study.
  static constexpr std::uint32_t kStepsToStudy = 512;

  // A long schedule keeps the steps that lead up to its failure.
  std::uint32_t step_count;
  std::uint32_t thread_count;
  std::uint32_t module_count;
  std::uint32_t racy_access_count;  // 0 unless some step is an `access`.
  // Where a crash, race or bad access happened; `kind` is `none` unless it was an access.
  Access culprit;
  // The other side: the racing access, or the free or destroy.
  Access earlier;
  std::array<Module, 256> modules;
  std::array<ThreadEnd, kMaxThreads> threads;
  std::array<Step, kCapacity> steps;
  std::array<RacyAccess, 4096> racy_accesses;
};

}  // namespace poolcheck::scheduler
