// Collects violations, keeping causes and leaving out their consequences.
#pragma once

#include <algorithm>
#include <bitset>

#include "judge/timeline.hpp"
#include "poolcheck/properties/judge.hpp"

namespace poolcheck::properties::judging {

// particulars.cpp
Particulars particulars_of(const Timeline& run, const Violation& violation);

class Verdict {
 public:
  Verdict(const Timeline& run, Judgement& judgement) : run_(run), judgement_(judgement) {}

  void exercise(Invariant invariant) { judgement_.exercised.insert(invariant); }

  // A task is blamed once, so run the checks for the more specific faults first.
  void report(Violation violation) {
    exercise(violation.invariant);
    if (violation.task < kMaxTasks) {
      if (blamed_[violation.task]) return;
      blamed_.set(violation.task);
    }
    if (judgement_.violation_count == judgement_.slots.size()) return;
    violation.particulars = particulars_of(run_, violation);
    // A known bug that strikes in every run must not hide another.
    for (const Violation& earlier : judgement_.violations()) {
      if (earlier.invariant == violation.invariant &&
          (earlier.symptom != violation.symptom || earlier.particulars == violation.particulars)) {
        return;
      }
    }
    broken_.insert(violation.invariant);
    judgement_.slots[judgement_.violation_count++] = violation;
  }

  bool broke_any(InvariantSet invariants) const { return (broken_.bits & invariants.bits) != 0; }
  Judgement& judgement() { return judgement_; }

 private:
  const Timeline& run_;
  Judgement& judgement_;
  InvariantSet broken_;
  std::bitset<kMaxTasks> blamed_;
};

// running.cpp: whether tasks ran, and what their futures say.
void check_runs(const Timeline& run, Verdict& verdict);
void check_futures(const Timeline& run, Verdict& verdict);
void check_rethrows(const Timeline& run, Verdict& verdict);
void check_losses(const Timeline& run, Verdict& verdict);
Symptom manner_of_loss(const Timeline& run, const TaskLife& task);
// Whether anything but the destructor or a full queue let the pool drop this task.
bool was_cancellable(const Timeline& run, TaskId task);

// closing.cpp
void check_closed_refuses(const Timeline& run, Verdict& verdict);
void check_stopped(const Timeline& run, Verdict& verdict);
void check_cancels(const Timeline& run, Verdict& verdict);
void check_calls_return(const Timeline& run, Verdict& verdict);

// waiting.cpp
void check_waits(const Timeline& run, Verdict& verdict);
void check_pauses(const Timeline& run, Verdict& verdict);
void check_deadlines(const Timeline& run, Verdict& verdict);

// queueing.cpp
void check_backpressure(const Timeline& run, Verdict& verdict);
void check_occupancy(const Timeline& run, Verdict& verdict);
void check_fifo(const Timeline& run, Verdict& verdict);
// Whether the queue may have been full at some time during this task's submit.
bool may_have_been_full(const Timeline& run, TaskId task);

// resting.cpp: what the driver saw when nothing was going on.
void check_observations(const Timeline& run, Verdict& verdict);

// ending.cpp
void check_ending(const Timeline& run, const scheduler::Outcome& outcome, Verdict& verdict);

}  // namespace poolcheck::properties::judging
