#include "findings/cause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "findings/origin.hpp"
#include "findings/phrases.hpp"
#include "findings/test_output.hpp"
#include "findings/waits.hpp"
#include "worker/hash.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

using Marks = std::set<std::string>;

std::string innermost_function(const CallStack& stack) {
  return stack.empty() ? "" : stack.front().function;
}

Marks marks_of_lost_wake_ups(const Finding& finding) {
  Marks marks;
  for (const Wait& wait : finding.waits) {
    if (const Step* notify = notify_in_the_gap(finding.steps, wait.thread)) {
      marks.insert(innermost_function(wait.stack) + " misses " + innermost_function(notify->stack));
    }
  }
  return marks;
}

Marks marks_of_cycle(const Finding& finding, const Circumstances& circumstances) {
  Marks marks;
  for (const Wait& wait : finding.waits) {
    if (wait.stack.empty() || !awaits_itself(finding.waits, wait)) continue;
    // A worker that calls back into its pool under a lock gets stuck with whichever client is
    // there.
    if (circumstances.is_pool && !circumstances.clients.contains(wait.thread)) {
      return {wait.stack.back().function + " is in a cycle"};
    }
    marks.insert(wait.stack.front().function);
  }
  return marks;
}

Marks marks_of_hang(const Finding& finding, const Symptoms& symptoms,
                    const Circumstances& circumstances) {
  // Whoever else is blocked only queues up behind a cycle.
  Marks marks = marks_of_cycle(finding, circumstances);
  if (!marks.empty()) return marks;
  // When no worker takes a task, it makes no difference how the clients were waiting for it.
  const bool only_workers =
      circumstances.task_stranded && !symptoms.traits.contains(Trait::stuck_closing);
  for (const Wait& wait : finding.waits) {
    const bool is_client = circumstances.clients.contains(wait.thread);
    if (wait.stack.empty() || (only_workers && is_client)) continue;
    // Where in its loop a spinning thread happens to be is an accident.
    const bool is_loop = symptoms.outcome.ending == scheduler::Ending::livelock;
    marks.insert(is_loop ? wait.stack.back().function : wait.stack.front().function);
  }
  if (only_workers) marks.insert("stranded");
  return marks;
}

Marks marks_of_crash(const Finding& finding, const Symptoms& symptoms, const CallStack& culprit) {
  Marks marks{innermost_function(culprit), fmt::format("signal {}", symptoms.outcome.status)};
  if (symptoms.outcome.status != SIGABRT) return marks;
  marks.insert("asserts " + failed_assertion(finding.output));
  // What a task throws is the scenario's choice.
  if (!symptoms.traits.contains(Trait::task_threw))
    marks.insert("throws " + uncaught_exception(finding.output));
  return marks;
}

Marks marks_of_ending(const Finding& finding, const Symptoms& symptoms,
                      const Circumstances& circumstances) {
  if (is_hang(symptoms.outcome)) return marks_of_hang(finding, symptoms, circumstances);
  const CallStack none;
  const CallStack& culprit = finding.culprit ? finding.culprit->stack : none;
  const CallStack& earlier = finding.earlier ? finding.earlier->stack : none;
  switch (symptoms.outcome.ending) {
    case scheduler::Ending::data_race:
      return {innermost_function(culprit), innermost_function(earlier)};
    case scheduler::Ending::use_after_free:
      // A thread that outlives its pool trips over one member after another.
      if (circumstances.is_pool) return {culprit.empty() ? "" : culprit.back().function};
      return {innermost_function(culprit), innermost_function(earlier)};
    case scheduler::Ending::exited: {
      const std::vector<std::string> tests = failed_tests(finding.output).names;
      if (!tests.empty()) return {tests.begin(), tests.end()};
      return {fmt::format("status {}", symptoms.outcome.status)};
    }
    case scheduler::Ending::crash: return marks_of_crash(finding, symptoms, culprit);
    default: return {innermost_function(culprit)};
  }
}

Marks marks_of(const Finding& finding, const Symptoms& symptoms,
               const Circumstances& circumstances) {
  const properties::Symptom symptom = symptoms.violation.symptom;
  // The two sides of a lost wake-up are the whole of it, however the code came to be there.
  Marks marks = marks_of_lost_wake_ups(finding);
  if (!marks.empty()) return marks;
  marks = symptom == properties::Symptom::ending
              ? marks_of_ending(finding, symptoms, circumstances)
              : Marks{fmt::format("symptom {}", static_cast<int>(symptom))};
  // On real threads nothing is shrunk, so a fault that struck may have played no part.
  if (finding.engine == Engine::native) return marks;
  if (symptoms.traits.contains(Trait::task_threw)) marks.insert("after a throw");
  if (symptoms.traits.contains(Trait::thread_refused)) marks.insert("short of a thread");
  if (symptoms.traits.contains(Trait::allocation_refused)) marks.insert("short of memory");
  return marks;
}

std::string mark_of_drop(const CallStack& stack) {
  const Frame* frame = frame_that_drops(stack);
  return "dropped in " + (frame != nullptr ? frame->function : "the destructor");
}

Marks marks_of_broken_promise(const Finding& finding, const Symptoms& symptoms,
                              const Circumstances& circumstances) {
  if (!circumstances.drop.empty()) return {mark_of_drop(circumstances.drop)};
  const properties::Particulars& particulars = symptoms.violation.particulars;
  Marks marks{fmt::format("detail {}", particulars.detail), "in " + circumstances.blamed_function};
  if (finding.engine == Engine::native) return marks;
  if (symptoms.traits.contains(Trait::resized)) marks.insert("with a resize");
  if (symptoms.traits.contains(Trait::discarded)) marks.insert("with a cancel");
  return marks;
}

// Nothing where the marks of the symptom name code already.
Marks marks_of_origin(const Finding& finding, const Symptoms& symptoms,
                      const Circumstances& circumstances) {
  if (!marks_of_lost_wake_ups(finding).empty()) return {};
  if (symptoms.violation.symptom != properties::Symptom::ending) {
    return marks_of_broken_promise(finding, symptoms, circumstances);
  }
  if (!is_failing_exit(symptoms) || !failed_tests(finding.output).names.empty()) return {};
  return {"exits in " + (finding.culprit ? innermost_function(finding.culprit->stack) : ""),
          "says " + circumstances.last_words};
}

constexpr std::size_t kDigitsForMarks = 4;

std::string digits_for(const Marks& marks) {
  std::uint64_t hash = 0;
  for (const std::string& mark : marks) hash = mix_text(hash, mark + '\n');
  return fmt::format("{:0{}x}", hash & 0xffff, kDigitsForMarks);
}

// Names for what one finding explains and another follows from.
constexpr const char* kUnwinding = "a constructor gives up while its workers run";
constexpr const char* kAbandoned = "the workers leave a task behind";
constexpr const char* kOutliving = "a thread outlives its pool";

void add_sites_of_race(Finding& finding, const Circumstances& circumstances) {
  Marks sites;
  for (const auto* side : {&finding.culprit, &finding.earlier}) {
    if (!*side) continue;
    const CallStack& stack = (*side)->stack;
    if (!stack.empty()) sites.insert(short_location(stack.front()) + ' ' + stack.front().function);
    // The harness itself frees the pool, once the destructor has returned.
    const bool destroys = stack.empty() ? (*side)->text == kFreePhrase
                                        : stack.back().function.find('~') != std::string::npos;
    if (circumstances.is_pool && destroys) {
      sites.insert("the pool's destructor");
      finding.kinship.follows_from = {kOutliving};
    }
  }
  finding.kinship.sites.assign(sites.begin(), sites.end());
}

void add_kinship(Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances) {
  using properties::Invariant;
  const Invariant invariant = symptoms.violation.invariant;
  Kinship& kinship = finding.kinship;
  if (invariant == Invariant::no_data_race) add_sites_of_race(finding, circumstances);
  if (invariant == Invariant::workers_joined || invariant == Invariant::nothing_after_stopped) {
    kinship.explains.emplace_back(kOutliving);
  }
  if (invariant == Invariant::accepted_runs) kinship.explains.emplace_back(kAbandoned);
  // A task that an open pool drops, nobody knows where, also looks as if the close had left it.
  const properties::Symptom symptom = symptoms.violation.symptom;
  if (is_loss(symptom) && circumstances.drop.empty()) {
    (symptoms.violation.particulars.detail != 0 ? kinship.explains : kinship.follows_from)
        .push_back(fmt::format("one of {} tasks is lost", circumstances.submits));
  }
  // A close and the destructor may share the function that drops the task.
  if (!circumstances.drop.empty() &&
      (symptom == properties::Symptom::lost || symptom == properties::Symptom::lost_at_close)) {
    (symptom == properties::Symptom::lost ? kinship.explains : kinship.follows_from)
        .push_back(mark_of_drop(circumstances.drop));
  }
  const auto is_client = [&](const Wait& wait) {
    return circumstances.clients.contains(wait.thread);
  };
  if (is_hang(symptoms.outcome) && invariant != Invariant::accepted_runs &&
      circumstances.task_stranded && std::ranges::all_of(finding.waits, is_client)) {
    kinship.follows_from.emplace_back(kAbandoned);
  }
  if (circumstances.constructing && (symptoms.fired.contains(faults::Kind::thread_create) ||
                                     symptoms.fired.contains(faults::Kind::alloc))) {
    const bool is_outright = invariant == Invariant::no_crash || invariant == Invariant::no_hang;
    (is_outright ? kinship.explains : kinship.follows_from).emplace_back(kUnwinding);
  }
  for (const std::string& mark : marks_of_lost_wake_ups(finding)) {
    (invariant == Invariant::no_hang ? kinship.explains : kinship.follows_from).push_back(mark);
  }
}

}  // namespace

void identify_cause(Finding& finding, const Symptoms& symptoms,
                    const Circumstances& circumstances) {
  finding.id = finding.invariant + '-' + digits_for(marks_of(finding, symptoms, circumstances));
  const Marks origin = marks_of_origin(finding, symptoms, circumstances);
  if (!origin.empty()) finding.id += digits_for(origin);
  add_kinship(finding, symptoms, circumstances);
}

std::string symptom_id(const std::string& id) {
  return id.substr(0, id.rfind('-') + 1 + kDigitsForMarks);
}

}  // namespace poolcheck::stress
