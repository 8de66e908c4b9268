// The state of the schedule in progress. Exactly one thread runs at a time, so none of it is
// locked.
#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>
#include <limits>
#include <utility>

#include "core/announcements.hpp"
#include "core/random.hpp"
#include "core/thread_set.hpp"
#include "core/vector_clock.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::scheduler {

// Virtual nanoseconds since the program began.
using Time = std::int64_t;
inline constexpr Time kNever = std::numeric_limits<Time>::max();

// The address in the program that a call returns to.
using Site = std::uintptr_t;

inline constexpr std::uintptr_t kStackSize = 8 << 20;

struct FenceClocks;
struct Store;

// What the scheduler knows of a mutex, atomic or the like during one schedule. Whether it is held,
// its count and so on stay in the program's own memory, and are rewound with it.
struct Object {
  [[nodiscard]] bool is_at(const volatile void* place) const {
    return address == reinterpret_cast<std::uintptr_t>(place);
  }

  std::uintptr_t address = 0;
  ObjectId id = 0;
  ObjectKey key = 0;
  ThreadId holder = kNoThread;  // For reports only.
  Place changed_by = 0;         // For strategies: where it was last written or locked.
  std::uint32_t kept_stores = 0;
  Store* newest = nullptr;  // Of an atomic.
  VectorClock clock;
  std::uint64_t history = 0;  // For the fingerprint.
  ThreadSet waiting;  // Threads whose next operation needs this object to be free or notified.
};

// What an operation on no object is announced on. It is never read but for its address and id.
inline constinit Object no_object;

// What a thread has announced that it will do next.
struct Operation {
  OperationKind kind = OperationKind::start;
  ObjectKind object_kind = ObjectKind::none;  // An address may hold one thing after another.
  std::uint8_t memory_order = 0;
  AccessKind access = AccessKind::none;  // Of a plain access.
  Caption caption{};
  Object* object = &no_object;
  Site site = 0;
};

enum class Wake : std::uint8_t { prompted, timed_out, spurious };

struct Interrupt {
  std::uint32_t countdown = 0;
  void (*handler)(void*) = nullptr;
  void* argument = nullptr;
};

struct alignas(256) Thread {  // A power of two in size makes indexing a shift.
  Operation pending;
  ThreadId id = 0;
  ThreadId parent = kNoThread;
  std::uint32_t identity = 0;  // A hash of the spawn path, so the same in every schedule.
  Interrupt interrupt;

  // The tick above the id, as the race detector records them.
  std::uint64_t epoch = 0;
  ThreadClock* clock = nullptr;
  std::uint32_t read_home = 1;        // Where in a word's shadow its reads go.
  std::uint32_t unchecked_depth = 0;  // While positive, accesses are not checked for races.

  // Equals (*clock)[id].
  [[nodiscard]] Tick tick() const { return static_cast<Tick>(epoch >> 32); }
  void set_tick(Tick tick) {
    epoch = std::uint64_t{tick} << 32 | std::uint64_t{id} << 16;
    clock->set(id, tick);
  }

  // Set by the engine.
  std::uintptr_t private_begin = 0;  // A part of its stack that no other thread has touched.
  std::uintptr_t private_size = 0;
  pthread_t handle = 0;
  std::uintptr_t stack_begin = 0;
  std::uintptr_t stack_size = 0;
  void* context = nullptr;  // Where it stopped, while another thread runs.

  std::uint32_t children = 0;
  std::uint64_t history = 0;      // For the fingerprint.
  FenceClocks* fences = nullptr;  // Null until they matter.

  // The wait in progress.
  Wake wake = Wake::prompted;
  ThreadId notifier = kNoThread;
  std::uint32_t notified_at = 0;
  std::uint32_t futex_mask = 0;
  Time deadline = kNever;
  Object* mutex_to_retake = nullptr;

  bool wants_larger_stack = false;
  bool finished = false;
  bool detached = false;
  bool reaped = false;  // Joined, or finished while detached: the slot may be used again.
  ThreadId joiner = kNoThread;
  ThreadId joining = kNoThread;
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
  void* result = nullptr;
  std::array<char, 16> name{"program"};
};

static_assert(sizeof(Thread) == 256);

inline constexpr Tick kTickBeforeAll = 1;

struct ExitHandler;
struct KeyDestructor;

// The part of the program's state that the scheduler keeps for libc. Each schedule starts from
// its value at the checkpoint. The lists are immutable and live on the program's heap.
struct ProgramState {
  Time now = 0;
  std::int64_t extra_cycles = 0;  // How far the time-stamp counter is ahead of `now`.
  const ExitHandler* exit_handlers = nullptr;
  const KeyDestructor* key_destructors = nullptr;
};

inline constexpr Time kStepTime = 100;
inline constexpr ThreadId kMostRoutineThreads = kLaneCount;

// Returns when the thread is chosen to perform what it announced.
using Turn = void (*)(Thread& self);
void take_turn_by_every_rule(Thread& self);

struct Run {
  Rules rules;
  Outcome outcome;
  bool past_checkpoint = false;
  bool is_coarse = false;
  bool is_in_long_batch = false;
  bool needs_fine_grain = false;
  bool keeps_clocks = true;     // See ordering.hpp.
  bool must_run_again = false;  // Its outcome does not count. Only `controlled` ever finds that.
  bool fingerprinting = false;
  bool ended = false;
  bool is_watched = false;  // The schedule is fingerprinted or recorded.
  bool concluded = false;   // The host has taken over again.
  ProgramState program;
  Random entropy;  // The program's own randomness.
  Hooks hooks;

  std::uint32_t steps = 0;
  std::uint32_t events = 0;       // Of the harness.
  std::uint32_t switched_at = 0;  // The latest step at which the running thread changed.
  ThreadId slots = 0;             // Threads [0, slots) have been used.
  ThreadId live = 0;
  ThreadSet enabled;
  // Blocked, but may be chosen all the same: for a spurious wake or an early timeout.
  ThreadSet restless;
  // Steps before this one are routine: there are few threads, no timer is due, nothing watches, and
  // the strategy alone chooses. Whatever ends that sets it to 0.
  std::uint32_t routine_until = 0;
  Time step_time = kStepTime;
  Turn turn = take_turn_by_every_rule;
  std::uint32_t fairness_due = 0;  // No step before this one needs a look at fairness.

  // Plain accesses that a thread may still make before it must let another run.
  alignas(8) std::int32_t access_budget = 0;
  std::uint32_t unseen_turns = 0;  // Since the last turn at which another thread could run.
  // While the budget is above this, an access needs nothing but its race check.
  std::int32_t routine_above = std::numeric_limits<std::int32_t>::max();
  Thread* running = nullptr;      // Quicker to reach than `current`, but only for routine accesses.
  std::int32_t access_alarm = 0;  // An access that takes the budget below this may be a step.
  std::uint32_t changed_at = 0;   // The latest step that changed shared memory.
  std::uint32_t wrote_own_stack_at = 0;  // Never read: writing it saves a branch.
  std::uint32_t progressed_at = 0;       // The latest step that made progress.
  std::uint32_t visible_through = 0;     // Every thread sees the stores of steps up to this one.

  Tick first_tick = kTickBeforeAll + 1;  // Earlier ticks belong to earlier schedules.
};

inline constinit Run run;
inline constinit std::array<Thread, kMaxThreads> threads;
inline constinit std::array<ThreadClock, kMaxThreads> thread_clocks{};

// Null in a thread that is not under control, and while the scheduler calls libc for itself.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local Thread* current = nullptr;

// Within its scope, intercepted calls go to libc.
class Uncontrolled {
 public:
  Uncontrolled() : saved_(std::exchange(current, nullptr)) {}
  ~Uncontrolled() { current = saved_; }
  Uncontrolled(const Uncontrolled&) = delete;
  Uncontrolled& operator=(const Uncontrolled&) = delete;

 private:
  Thread* saved_;
};

}  // namespace poolcheck::scheduler
