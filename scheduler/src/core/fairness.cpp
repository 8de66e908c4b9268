#include "core/fairness.hpp"

#include <algorithm>

#include "core/choices.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/grain.hpp"
#include "core/timers.hpp"

namespace poolcheck::scheduler {
namespace {

// Steps without a change before the scheduler steps in. The longer ones let a thread finish its
// spin and park, which is where wake-ups get lost.
constexpr std::array<std::uint32_t, kPatienceLevels> kPatience = {64, 1024, 20'000};
// A spin lock changes memory on every round without getting anywhere.
constexpr std::uint32_t kExtraPatienceWithChanges = 2000;
// A `spin` step stands for a long run of accesses and takes as long as many other steps.
constexpr std::uint32_t kSpinWeight = 64;
constexpr std::uint32_t kVainAfter = 1024;
constexpr std::uint32_t kStepsBetweenSkips = 256;
constexpr std::uint32_t kStepsBetweenReports = 1024;
constexpr Time kFairStepTime = 10'000;

struct Fairness {
  std::uint32_t patience = 0;  // Not chosen until it matters.
  std::uint32_t spent = 0;     // Weight of the current run of fair steps.
  std::uint32_t next_skip = 0;
  std::uint32_t leaps = 0;
  std::uint32_t next_chore = 0;  // Until this much is spent, nothing skips, leaps or ends.
  std::uint32_t next_report = kStepsBetweenReports;
  std::uint64_t places = 0;  // A bit for each.
  Random random;             // Strict turns could lock two retrying threads in step for ever.
};
constinit Fairness fairness;

// A loop that waits for the clock is no livelock, however far off its deadline. In the second half
// of the allowance, time leaps by doubling amounts, from a millisecond to some years.
std::uint32_t next_leap() {
  constexpr std::uint32_t kLeaps = 36;
  const std::uint32_t half = run.rules.livelock_steps / 2;
  return fairness.leaps < kLeaps ? half + fairness.leaps * (half / 64) : UINT32_MAX;
}

[[gnu::noinline]] void choose_patience(Thread& self) {
  const std::uint32_t value = choose_value(self, ChoiceKind::patience, kPatienceOptions);
  fairness.patience = kPatience[value % kPatienceLevels];
  fairness.random = Random(value);
}

[[gnu::noinline]] void begin_being_fair(const Thread& self) {
  report_spinner(self);
  fairness.next_skip = kVainAfter;
  fairness.leaps = fairness.next_chore = 0;
  fairness.places = 0;
  run.outcome.was_fair = true;
  if (!run.rules.memory_checks) require_fine_grain();
}

[[gnu::noinline]] void pass_time_with_chores() {
  if (fairness.spent > run.rules.livelock_steps) {
    if (!watches_plain_accesses()) engine::retry_with_fine_grain();
    end_schedule(Ending::livelock);
  }
  advance_clock(kFairStepTime);
  if (fairness.spent >= next_leap()) advance_clock(Time{1'000'000} << fairness.leaps++);
  if (fairness.spent >= fairness.next_skip) {
    fairness.next_skip = fairness.spent + std::max(kStepsBetweenSkips, 64U * run.live);
    skip_towards_settling();
  }
  fairness.next_chore = std::min({run.rules.livelock_steps + 1, next_leap(), fairness.next_skip});
}

bool is_out_of_patience(Thread& self, std::uint32_t unchanged, std::uint32_t stagnant) {
  if (fairness.patience == 0) choose_patience(self);
  const bool long_run = self.pending.kind == OperationKind::spin;
  if (unchanged < (long_run || fairness.spent != 0 ? kPatience[0] : fairness.patience) &&
      stagnant < fairness.patience + kExtraPatienceWithChanges) {
    fairness.spent = 0;
    return false;
  }
  if (fairness.spent == 0) begin_being_fair(self);
  fairness.spent += long_run ? kSpinWeight : 1;
  // Once the threads are in their loops, and before time leaps.
  if (const std::uint32_t quarter = run.rules.livelock_steps / 4;
      fairness.spent - quarter < quarter) {
    fairness.places |= std::uint64_t{1} << mix(self.pending.caption.place, 0) % 64;
  }
  if (fairness.spent < fairness.next_chore) {
    advance_clock(kFairStepTime);
  } else {
    pass_time_with_chores();
  }
  return true;
}

bool review_fairness(Thread& self) {
  const std::uint32_t stagnant = run.steps - last_sign_of_life();
  if (stagnant >= kPatience[0])
    return is_out_of_patience(self, run.steps - run.changed_at, stagnant);
  fairness.spent = 0;
  // A spinner that counts its rounds looks busy, and a priority strategy would run it for ever.
  if (run.steps >= fairness.next_report) {
    fairness.next_report = run.steps + kStepsBetweenReports;
    report_spinner(self);
  }
  run.fairness_due = last_sign_of_life() + kPatience[0];
  return false;
}

}  // namespace

bool must_be_fair(Thread& self) { return run.steps >= run.fairness_due && review_fairness(self); }

bool is_being_fair() { return fairness.spent != 0; }

ThreadId choose_fairly(const Thread& previous) {
  // A few steps at a time, since a switch costs more than a step.
  if (run.enabled.contains(previous.id) && previous.pending.kind != OperationKind::spin &&
      !fairness.random.one_in(8))
    return previous.id;
  return run.enabled.at(fairness.random.below(run.enabled.size()));
}

std::uint64_t places_of_spins() { return fairness.places; }

void reset_fairness() {
  fairness = {};
  run.fairness_due = kPatience[0];
}

}  // namespace poolcheck::scheduler
