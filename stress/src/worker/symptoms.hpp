#pragma once

#include <csignal>

#include "worker/channel.hpp"

namespace poolcheck::stress {

inline constexpr properties::InvariantSet kProgramInvariants{
    properties::Invariant::no_hang, properties::Invariant::no_crash,
    properties::Invariant::no_use_after_free, properties::Invariant::no_data_race};

constexpr bool is_hang(const scheduler::Outcome& outcome) {
  return outcome.ending == scheduler::Ending::deadlock ||
         outcome.ending == scheduler::Ending::livelock;
}

constexpr bool is_failing_exit(const Symptoms& symptoms) {
  return symptoms.violation.symptom == properties::Symptom::ending &&
         symptoms.outcome.ending == scheduler::Ending::exited;
}

constexpr bool is_abort(const scheduler::Outcome& outcome) {
  return outcome.ending == scheduler::Ending::crash && outcome.status == SIGABRT;
}

// A whole program has no history: only its ending can break a promise.
properties::Judgement judge_program(const scheduler::Outcome& outcome);

Symptoms symptoms_of(const properties::Violation& violation, const scheduler::Outcome& outcome,
                     faults::KindSet fired, const properties::Scenario& scenario,
                     const properties::History& history);

bool matches(const Target& target, const Symptoms& symptoms);

}  // namespace poolcheck::stress
