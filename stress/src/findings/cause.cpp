#include "findings/cause.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "findings/test_output.hpp"
#include "findings/waits.hpp"
#include "worker/hash.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

std::string innermost_function(const CallStack& stack) {
  return stack.empty() ? "" : stack.front().function;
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
  marks.merge(marks_of_faults(symptoms));
  return marks;
}

Marks marks_of_broken_promise(const Finding& finding, const Symptoms& symptoms,
                              const Circumstances& circumstances) {
  if (circumstances.drop) return {mark_of_drop(*circumstances.drop)};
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

}  // namespace

Marks marks_of_lost_wake_ups(const Finding& finding) {
  Marks marks;
  for (const Wait& wait : finding.waits) {
    if (const Step* notify = notify_in_the_gap(finding.steps, wait.thread)) {
      marks.insert(innermost_function(wait.stack) + " misses " + innermost_function(notify->stack));
    }
  }
  return marks;
}

Marks marks_of_faults(const Symptoms& symptoms) {
  Marks marks;
  if (symptoms.traits.contains(Trait::task_threw)) marks.insert("after a throw");
  if (symptoms.traits.contains(Trait::thread_refused)) marks.insert("short of a thread");
  if (symptoms.traits.contains(Trait::allocation_refused)) marks.insert("short of memory");
  return marks;
}

std::string mark_of_drop(const DropSite& drop) {
  return "dropped in " + (drop.frame ? drop.frame->function : "the destructor");
}

std::string id_of_cause(const Finding& finding, const Symptoms& symptoms,
                        const Circumstances& circumstances) {
  const Marks origin = marks_of_origin(finding, symptoms, circumstances);
  return finding.invariant + '-' + digits_for(marks_of(finding, symptoms, circumstances)) +
         (origin.empty() ? "" : digits_for(origin));
}

std::string symptom_id(const Finding& finding, const Symptoms& symptoms) {
  const bool is_lost = is_loss(symptoms.violation.symptom);
  return symptom_id(is_lost ? id_of_cause(finding, symptoms, {}) : finding.id);
}

std::string symptom_id(const std::string& id) {
  return id.substr(0, id.rfind('-') + 1 + kDigitsForMarks);
}

}  // namespace poolcheck::stress
