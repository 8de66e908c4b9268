// Every choice that a schedule makes passes through here: it is taken from the plan or from the
// strategy, and recorded.
#pragma once

#include <cstdint>
#include <span>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// A `patience` choice holds a level and, above that, the seed of the fair steps.
inline constexpr std::uint32_t kPatienceLevels = 3;
inline constexpr std::uint32_t kPatienceOptions = kPatienceLevels * 1024;

struct Choice {
  ChoiceKind kind;
  const Thread& asker;
  const ThreadSet* threads;  // For `thread` and `waiter`: the options. Never empty.
  std::uint32_t count;       // Otherwise the options are 0 to count - 1.
};

// Who runs next, of the enabled and the restless threads.
Thread& choose_runner(Thread& self);
// Whether the strategy may choose the runner by itself for a while.
bool choices_are_routine();

Thread& choose_among_waiters(Thread& self, const ThreadSet& waiters);
std::uint32_t choose_value(Thread& self, ChoiceKind kind, std::uint32_t count);

// Whether the plain access that is about to happen is a step of its own.
bool choose_access_step(std::uintptr_t address);

void report_spinner(const Thread& thread);

void begin_choices(const Plan& plan);
// For the rest of the batch, and for this schedule if it is begun again.
void forbid_coarse_grain();
// Whether an `exact` plan has decisions left.
bool has_unfollowed_decisions();
// Lets the strategy learn from the schedule.
void end_choices();

// For an engine that runs the schedule in another process.
void set_decision_count(std::size_t count);

}  // namespace poolcheck::scheduler
