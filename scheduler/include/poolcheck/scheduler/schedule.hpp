// What goes into one schedule and what comes out of it. Plain data: it crosses processes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace poolcheck::scheduler {

// A thread's slot. The main thread is 0. A slot is used again only after its thread has ended.
using ThreadId = std::uint16_t;
inline constexpr ThreadId kMaxThreads = 512;
inline constexpr ThreadId kNoThread = 0xffff;

inline constexpr std::uint32_t kMaxSteps = 8'000'000;
inline constexpr std::uint32_t kMaxDecisions = 2 * kMaxSteps;
inline constexpr std::uint64_t kMaxLiveHeapBytes = std::uint64_t{2} << 30;

// Replay files name these, so a name never changes its meaning.
enum class OperationKind : std::uint8_t {
  start,  // A thread's first step.
  spawn,
  join,
  exit,          // A thread's last step.
  exit_program,  // exit(), or the return from main().
  lock,          // Also takes the mutex back at the end of a condition wait.
  try_lock,
  unlock,
  read_lock,
  wait,  // Begins a wait on a condition variable, futex or barrier.
  wake,  // Ends that wait.
  notify_one,
  notify_all,
  acquire,  // Semaphore.
  post,     // Semaphore.
  once,     // pthread_once, or the guard of a function-local static.
  destroy,  // Of a mutex or condition variable.
  load,
  store,
  update,  // Atomic read-modify-write, compare-exchange included.
  fence,
  yield,
  sleep,
  spin,     // A long run of plain accesses or clock reads.
  access,   // A plain access that is known to race.
  harness,  // A call from control.hpp.
};

enum class ChoiceKind : std::uint8_t {
  thread,         // Who runs next. The value is the thread's identity.
  waiter,         // Whom a notify wakes. The value is the thread's identity.
  timeout,        // 1: this deadline may pass while other threads can still run.
  spurious_wake,  // 1: this wait may return unprompted.
  weak_cas,       // 1: this weak compare-exchange fails although the values match.
  store,          // How many stores behind the newest one this load reads.
  patience,       // How long threads may spin before the scheduler turns fair.
  access,         // A plain access is a step. The value says which one of this turn.
  grain,          // 1: no thread is preempted just before it unlocks, spawns or exits.
};

// For every kind but `thread` and `waiter`, 0 is the uneventful value.
struct Decision {
  std::uint32_t value = 0;
  ChoiceKind kind = ChoiceKind::thread;
  OperationKind operation = OperationKind::start;  // Of the chosen thread, or of the asking one.
  bool preempts = false;                           // The previous thread could have gone on.
  friend bool operator==(const Decision&, const Decision&) = default;
};

// A loop on a volatile flag or on the clock makes no call that would let another thread run.
inline constexpr std::int32_t kAccessesPerTurn = 1024;

// The value of an `access` decision: it names a plain access since the last turn. An unseen turn
// refills the access budget but is no decision, so the budget alone would fit one access in each
// such turn.
struct AccessPosition {
  std::uint32_t unseen_turns = 0;
  std::int32_t budget = 0;  // Just before the access.

  static constexpr int kBudgetBits = 11;
  static AccessPosition from_value(std::uint32_t value) {
    return {value >> kBudgetBits, static_cast<std::int32_t>(value & ((1U << kBudgetBits) - 1))};
  }
  [[nodiscard]] std::uint32_t value() const {
    return unseen_turns << kBudgetBits | static_cast<std::uint32_t>(budget);
  }
};

// Who took a step, and where.
struct Footprint {
  std::uint16_t place;  // An operation at a place in the code, wherever that is loaded.
  ThreadId thread;
};

enum class StrategyKind : std::uint8_t {
  portfolio,
  pos,
  pct,
  random,
  places,
  surw,
  rff,
  delay,
  // Every schedule within the plan's bound, from index 0 until an outcome is `exhausted`. Only the
  // `controlled` engine can do it.
  exhaustive,
  enumeration,  // The same without reduction, to test that against.
};
inline constexpr std::uint32_t kMaxBound = 15;

// How a plan's decisions are used.
enum class Follow : std::uint8_t {
  // In order, while they apply; the strategy takes over after that. With no decisions: a search.
  prefix,
  // In order, and all of them; anything else ends the schedule as `diverged`.
  exact,
  // At each step the first unused decision that applies, else no preemption. For shrinking.
  loose,
};

// The part of a plan that a replay must repeat.
struct Rules {
  bool memory_checks = true;  // Look for freed memory and for races.
  bool race_checks = true;    // A race is a failure. Either way, it guides the search.
  bool spurious_wakes = false;
  bool early_timeouts = false;
  bool weak_memory = false;
  // Only note_event() and raise() count as progress. Otherwise any change to shared memory does.
  bool explicit_progress = false;
  // Fairly scheduled steps without progress that make a livelock. Confirm a livelock with
  // kConfirmingLivelockSteps before believing it: the same decisions apply.
  std::uint32_t livelock_steps = 60'000;
  std::uint64_t program_seed = 0;  // Feeds getrandom, random_device and the like.
};
inline constexpr std::uint32_t kConfirmingLivelockSteps = 4'000'000;

struct Plan {
  Rules rules;
  StrategyKind strategy = StrategyKind::portfolio;
  // Strategies learn across the schedules of a batch and forget at index 0, so a batch's results
  // depend on its seed alone and not on what the process ran before.
  std::uint64_t seed = 0;
  std::uint64_t index = 0;
  std::uint64_t batch_size = 1;       // As far as it is known. It bears only on speed.
  bool follows_long_batches = false;  // So the portfolio need not try every strategy early.
  std::uint32_t bound = 0;  // For `exhaustive`: preemptions and other eventful choices in all.
  Follow follow = Follow::prefix;
  std::span<const Decision> decisions;
  // A race ends the schedule unless its signature is listed or it is among the first to skip.
  std::span<const std::uint64_t> ignored_races;
  std::uint32_t races_to_skip = 0;
  // If set, those two do not count: only the race whose outcome had these ends it.
  struct SoughtRace {
    std::uint64_t signature = 0;
    std::uint64_t site = 0;
  } sought_race;
};

enum class Ending : std::uint8_t {
  exited,  // `status` is the exit status. Unless it is 0, `detail` may hold the last line printed.
  deadlock,
  livelock,
  crash,  // `status` is the signal, or 0 for a misuse that `detail` names.
  out_of_memory,
  use_after_free,  // Also of a destroyed mutex or condition variable, and a double free.
  data_race,
  // The rest say nothing against the program.
  limit,        // Of steps or threads; `detail` names it.
  unsupported,  // A call that the model does not cover; `detail` names it.
  diverged,
  pruned,  // An exhaustive search has seen all that could follow.
};

struct Outcome {
  Ending ending = Ending::exited;
  int status = 0;
  // Equal for failures at the same places in the code, in every process of one build. One bug may
  // have many signatures.
  std::uint64_t signature = 0;
  std::uint64_t cycle = 0;  // The same for only those threads of a hang that wait for one another.
  // For a race: a signature of the access alone, whoever called it. Ignoring a race by this one
  // saves unwinding the stack whenever it recurs.
  std::uint64_t race_site = 0;
  std::uint64_t last_words = 0;  // For a failing exit or an abort: a hash of the last line printed.
  bool has_just_spoken = false;  // That line was printed since the latest step.
  std::uint32_t steps = 0;
  std::uint32_t threads_started = 0;     // Not counting the main thread.
  std::uint32_t races_skipped = 0;       // Pass as `races_to_skip` to replay this schedule.
  std::uint32_t decisions_followed = 0;  // Of the plan's.
  std::uint32_t spurious_wakes = 0;
  std::uint32_t early_timeouts = 0;
  bool was_fair = false;           // A spin made the scheduler take some steps without choosing.
  bool changed_files = false;      // As far as the engine can tell.
  bool exhausted = false;          // This was the last schedule of an exhaustive search.
  std::array<char, 120> detail{};  // Null-terminated.
};

}  // namespace poolcheck::scheduler
