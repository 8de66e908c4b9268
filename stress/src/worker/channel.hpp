// The memory that the supervisor shares with one worker. They take turns: the supervisor writes a
// request and sends a byte, the worker writes a response and sends a byte. It starts as zeroes, and
// pages that are never touched cost nothing.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "poolcheck/properties/judge.hpp"
#include "poolcheck/scheduler/schedule.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::stress {

// Where a worker finds the memory and its socket: well above the descriptors of most programs.
inline constexpr int kChannelDescriptor = 900;
inline constexpr int kSocketDescriptor = 901;

inline constexpr std::size_t kMaxUnitsInABatch = 64;
inline constexpr std::size_t kMaxKnownKeys = 4096;

// One scenario, or the whole program, and how many schedules it gets. What comes of it does not
// depend on the worker that runs it or on what that worker ran before.
struct Unit {
  std::uint64_t seed = 0;
  std::uint32_t schedules = 1;
  std::uint32_t rounds = 1;  // `native`: runs of the scenario in each forked child.
  std::uint32_t variant = 0;
  bool exhaustive = false;  // It ends when no schedule within the bound is left.
  std::uint32_t bound = 0;
  bool follows_long_units = false;
  bool leaves_track = false;  // Its first schedule fills the unit's place in Channel::tracks.
  bool scouts = false;        // Another shard's: it runs only for that, and nothing is reported.
  scheduler::Rules rules;
  properties::Scenario scenario;
};

// The steps of one schedule. There are none if it broke an invariant or if they do not all fit, so
// a track depends neither on which failures are known nor on the patience with livelocks.
struct Track {
  std::size_t length;
  std::array<scheduler::Footprint, 4096> steps;
};

// What sets failures of one invariant apart, and is cheap enough to work out in the worker.
enum class Trait : std::uint8_t {
  // Faults that struck, of the kinds that do more than change the order of events.
  task_threw,
  thread_refused,
  allocation_refused,
  // For a hang: the calls that never returned.
  stuck_constructing,
  stuck_submitting,
  stuck_waiting,
  stuck_closing,
  stuck_otherwise,
  // For a promise that no one call broke: what else was asked of the pool.
  resized,
  discarded,
};
using Traits = faults::EnumSet<Trait>;

// The failures that count as the same one while it is being shrunk or replayed.
struct Target {
  bool active = false;
  properties::Invariant invariant{};
  bool same_signature = false;  // Only those with this outcome signature.
  std::uint64_t signature = 0;
  std::uint64_t race_site = 0;
  Traits allowed;  // None with a trait beyond these.
  bool same_particulars = false;
  std::uint64_t particulars = 0;
  std::uint32_t rank = 0;  // A schedule may have several of them: this many are passed over.
};

struct Request {
  bool is_pool = false;
  bool describe = false;  // Only fill Channel::pools.
  bool explain = false;   // Fill the trace, and let the program's output through.
  bool real_time = false;
  bool owes_schedules = false;  // The budget is in schedules, so each that is skipped is lost.
  bool debug = false;           // Run the first unit once, for a debugger.
  std::uint32_t stop_step = 0;
  scheduler::StrategyKind strategy = scheduler::StrategyKind::portfolio;
  properties::InvariantSet wanted;
  Target target;  // If active, known failures are not passed over.
                  // This many schedules, at the start of each unit, follow Channel::guide.
  std::uint32_t guided = 0;
  bool keep_decisions = false;  // Fill Channel::taken after every schedule, failed or not.
  scheduler::Follow follow = scheduler::Follow::prefix;
  std::uint32_t decision_count = 0;
  std::uint32_t races_to_skip = 0;
  std::uint64_t step_budget = UINT64_MAX;
  std::uint32_t unit_count = 0;
  std::uint32_t known_key_count = 0;
  std::uint32_t ignored_race_count = 0;
};

struct Tally {
  std::uint64_t schedules = 0;
  std::uint64_t skipped_schedules = 0;  // Because known failures took too long.
  std::uint64_t scenarios = 0;
  std::uint64_t steps = 0;
  std::uint64_t threads_started = 0;
  std::uint64_t exhausted_units = 0;
  std::uint64_t fair_schedules = 0;  // In which a spin took some choices away.
  std::array<std::uint64_t, properties::kInvariantCount> exercised{};
  std::array<std::uint64_t, faults::kKinds.size()> fired{};

  Tally& operator+=(const Tally& other) {
    schedules += other.schedules;
    skipped_schedules += other.skipped_schedules;
    scenarios += other.scenarios;
    steps += other.steps;
    threads_started += other.threads_started;
    exhausted_units += other.exhausted_units;
    fair_schedules += other.fair_schedules;
    for (std::size_t i = 0; i < exercised.size(); ++i) exercised[i] += other.exercised[i];
    for (std::size_t i = 0; i < fired.size(); ++i) fired[i] += other.fired[i];
    return *this;
  }
};

// How one schedule failed.
struct Symptoms {
  properties::Violation violation;
  scheduler::Outcome outcome;
  faults::KindSet fired;
  Traits traits;
  std::uint64_t particulars = 0;  // A hash of the violation's or a hang's, or of last words.
  std::uint64_t family = 0;       // A key that leaves those out.
  std::uint64_t key = 0;          // Equal for failures that look alike.
  std::uint64_t instance = 0;     // A key for this one schedule alone.
};

enum class Answer : std::uint8_t {
  done,        // Or stopped, or out of steps.
  failure,     // Channel::taken holds the failing schedule's decisions.
  not_judged,  // The outcome is `limit` or `unsupported`.
};

struct Response {
  Answer answer = Answer::done;
  std::uint32_t unit = 0;      // The one in progress; those before it are finished.
  std::uint32_t schedule = 0;  // Within that unit.
  std::uint32_t decision_count = 0;
  std::uint64_t program_seed = 0;  // Of the latest schedule.
  Symptoms symptoms;               // Its outcome is always that of the latest schedule.
  Tally finished;
  Tally in_progress;
};

struct Channel {
  // A worker sets this to sizeof(Channel) as soon as it is loaded.
  std::uint64_t attached;
  int exec_error;
  std::array<char, 256> obstacle;

  std::atomic<bool> stop;                // Answer after the schedule in progress, or the first.
  std::atomic<std::uint64_t> heartbeat;  // Counts schedules begun.
  std::atomic<bool> fence_seen;          // `native` cannot tell races in this program.
  std::uint32_t rounds_done;

  Request request;
  Response response;

  std::uint32_t pool_count;
  std::array<properties::PoolDescription, properties::kMaxVariants> pools;
  std::array<std::uint64_t, kMaxKnownKeys> known_keys;  // Sorted.
  std::array<std::uint64_t, kMaxKnownKeys> ignored_races;
  std::array<Unit, kMaxUnitsInABatch> units;
  std::array<Track, kMaxUnitsInABatch> tracks;
  properties::History history;
  scheduler::Trace trace;
  std::array<scheduler::Decision, scheduler::kMaxDecisions> guide;
  std::array<scheduler::Decision, scheduler::kMaxDecisions> taken;
};

}  // namespace poolcheck::stress
