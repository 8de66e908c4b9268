#include "worker/symptoms.hpp"

#include "worker/hash.hpp"

namespace poolcheck::stress {
namespace {

Trait trait_of_call(properties::Action action) {
  if (properties::is_wait(action)) return Trait::stuck_waiting;
  const bool closes = properties::is_close(action) || action == properties::Action::destroy;
  return closes ? Trait::stuck_closing : Trait::stuck_otherwise;
}

enum class Callers : std::uint8_t { all, pools_threads };

Traits stuck_calls(const properties::Scenario& scenario, const properties::History& history,
                   Callers callers) {
  using properties::EventKind;
  std::array<int, 32> open_calls{};
  const auto open = [&](Trait trait) -> int& {
    return open_calls[static_cast<std::size_t>(trait)];
  };
  for (const properties::Event& event : history.events()) {
    if (callers == Callers::pools_threads && event.client != properties::kNoClient) continue;
    const auto call = [&] {
      return trait_of_call(scenario.slots[event.subject % properties::kMaxOperations].action);
    };
    switch (event.kind) {
      case EventKind::construct_called: ++open(Trait::stuck_constructing); break;
      case EventKind::construct_returned: --open(Trait::stuck_constructing); break;
      case EventKind::submit_called: ++open(Trait::stuck_submitting); break;
      case EventKind::submit_returned: --open(Trait::stuck_submitting); break;
      case EventKind::destroy_called: ++open(Trait::stuck_closing); break;
      case EventKind::destroy_returned: --open(Trait::stuck_closing); break;
      case EventKind::called: ++open(call()); break;
      case EventKind::returned: --open(call()); break;
      default: break;
    }
  }
  Traits traits;
  for (std::size_t trait = 0; trait < open_calls.size(); ++trait) {
    if (open_calls[trait] > 0) traits.insert(static_cast<Trait>(trait));
  }
  return traits;
}

// What a hang must keep while it is shrunk, or it could turn into an easier one and never be
// reported. A pool's smaller scenarios block other threads in other places, so less is kept there.
std::uint64_t particulars_of_hang(const scheduler::Outcome& outcome,
                                  const properties::Scenario& scenario,
                                  const properties::History& history) {
  if (outcome.cycle != 0) return outcome.cycle;
  const bool is_program = history.events().empty();
  if (is_program) return outcome.signature;
  return stuck_calls(scenario, history, Callers::pools_threads).bits != 0 ? 1 : 0;
}

Traits other_demands(const properties::Scenario& scenario) {
  using properties::Action;
  constexpr faults::EnumSet kDiscarding{Action::request_stop, Action::cancel, Action::shutdown,
                                        Action::purge};
  Traits traits;
  for (const properties::Operation& operation : scenario.operations()) {
    if (operation.action == Action::resize) traits.insert(Trait::resized);
    if (kDiscarding.contains(operation.action)) traits.insert(Trait::discarded);
  }
  return traits;
}

}  // namespace

properties::Judgement judge_program(const scheduler::Outcome& outcome) {
  properties::Judgement judgement;
  judgement.exercised = kProgramInvariants;
  if (outcome.spurious_wakes > 0) judgement.fired.insert(faults::Kind::spurious_wake);
  if (outcome.early_timeouts > 0) judgement.fired.insert(faults::Kind::timeout);
  if (const auto broken = properties::broken_by(outcome)) {
    judgement.slots[judgement.violation_count++] = {
        .invariant = *broken, .signature = mix(outcome.signature, outcome.status)};
  }
  return judgement;
}

Symptoms symptoms_of(const properties::Violation& violation, const scheduler::Outcome& outcome,
                     faults::KindSet fired, const properties::Scenario& scenario,
                     const properties::History& history) {
  Symptoms symptoms{violation, outcome, fired, {}, 0};
  if (is_hang(outcome) && (violation.invariant == properties::Invariant::no_hang)) {
    symptoms.traits = stuck_calls(scenario, history, Callers::all);
    symptoms.particulars = particulars_of_hang(outcome, scenario, history);
  }
  const properties::Particulars& particulars = violation.particulars;
  if (violation.symptom != properties::Symptom::ending) {
    symptoms.particulars = mix(particulars.blame, particulars.action, particulars.detail,
                               particulars.drop, particulars.incomplete);
    // With no address in it, the key would otherwise stand for every pool that the code registers.
    symptoms.particulars = mix_text(symptoms.particulars, scenario.variant.data());
    if (particulars.blame == properties::Blame::no_call) symptoms.traits = other_demands(scenario);
  } else if (!is_hang(outcome)) {
    symptoms.particulars = outcome.last_words;
  }
  // A race is the same race whatever else went wrong in its schedule.
  if (violation.invariant != properties::Invariant::no_data_race) {
    if (fired.contains(faults::Kind::throws)) symptoms.traits.insert(Trait::task_threw);
    if (fired.contains(faults::Kind::thread_create)) symptoms.traits.insert(Trait::thread_refused);
    if (fired.contains(faults::Kind::alloc)) symptoms.traits.insert(Trait::allocation_refused);
  }
  symptoms.family =
      mix(violation.invariant, violation.symptom, violation.signature, symptoms.traits.bits);
  symptoms.key = mix(symptoms.family, symptoms.particulars);
  return symptoms;
}

bool matches(const Target& target, const Symptoms& symptoms) {
  return symptoms.violation.invariant == target.invariant &&
         target.allowed.includes(symptoms.traits) &&
         (!target.same_particulars || symptoms.particulars == target.particulars) &&
         (!target.same_signature || symptoms.outcome.signature == target.signature);
}

}  // namespace poolcheck::stress
