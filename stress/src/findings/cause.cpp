#include "findings/cause.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/frames.hpp"
#include "findings/test_output.hpp"
#include "findings/waits.hpp"
#include "worker/hash.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

// Each half of an id is a hash of marks. `former` is the coarse half as 0.1 made it.
enum class Half : std::uint8_t { coarse, exact, former };

std::string name_of(const CallStack& stack, Half half) {
  if (half == Half::exact) return exact_name(stack);
  return stack.empty() ? "" : stack.front().function;
}

CallStack innermost(const CallStack& stack) {
  return stack.empty() ? stack : CallStack{stack.front()};
}

Marks marks_of_gaps(const Finding& finding, Half half) {
  const Gap gap = half == Half::former ? Gap::since_any_lock : Gap::since_own_lock;
  Marks marks;
  for (const Wait& wait : finding.waits) {
    if (const Step* notify = notify_in_the_gap(finding.steps, wait.thread, gap)) {
      marks.insert(name_of(wait.stack, half) + " misses " + name_of(notify->stack, half));
    }
  }
  return marks;
}

Marks marks_of_cycle(const Finding& finding, const Circumstances& circumstances, Half half) {
  Marks marks;
  for (const Wait& wait : finding.waits) {
    if (wait.stack.empty() || !awaits_itself(finding.waits, wait)) continue;
    const bool is_worker = circumstances.is_pool && !circumstances.clients.contains(wait.thread);
    if (is_worker && half != Half::exact) return {wait.stack.back().function + " is in a cycle"};
    marks.insert(name_of(wait.stack, half));
  }
  return marks;
}

Marks marks_of_hang(const Finding& finding, const Symptoms& symptoms,
                    const Circumstances& circumstances, Half half) {
  // Whoever else is blocked only queues up behind a cycle.
  Marks marks = marks_of_cycle(finding, circumstances, half);
  if (!marks.empty()) return marks;
  // Where in its loop a spinning thread happens to be is an accident.
  const bool is_loop = symptoms.outcome.ending == scheduler::Ending::livelock;
  if (is_loop && half == Half::exact) {
    for (const CallStack& loop : circumstances.loops) marks.insert(exact_name(loop));
    return marks;
  }
  // When no worker takes a task, it makes no difference how the clients were waiting for it.
  const bool only_workers =
      circumstances.task_stranded && !symptoms.traits.contains(Trait::stuck_closing);
  for (const Wait& wait : finding.waits) {
    const bool is_client = circumstances.clients.contains(wait.thread);
    if (wait.stack.empty() || (only_workers && is_client)) continue;
    marks.insert(is_loop ? wait.stack.back().function : name_of(wait.stack, half));
  }
  if (only_workers) marks.insert("stranded");
  return marks;
}

Marks marks_of_crash(const Finding& finding, const Symptoms& symptoms,
                     const Circumstances& circumstances, const CallStack& culprit, Half half) {
  Marks marks{name_of(culprit, half), fmt::format("signal {}", symptoms.outcome.status)};
  if (!is_abort(symptoms.outcome)) return marks;
  const std::string assertion = failed_assertion(finding.output);
  marks.insert("asserts " + assertion);
  // What a task throws is the scenario's choice.
  if (symptoms.traits.contains(Trait::task_threw)) return marks;
  const std::string exception = uncaught_exception(finding.output);
  marks.insert("throws " + exception);
  // Before a bare abort(), the last line may be about anything.
  const bool says_why = !exception.empty() || symptoms.outcome.has_just_spoken ||
                        (!culprit.empty() && is_wrapper(culprit.front()));
  if (half == Half::exact && says_why && assertion.empty()) {
    marks.insert("says " + circumstances.last_words);
  }
  return marks;
}

Marks marks_of_exit(const Finding& finding, const Symptoms& symptoms,
                    const Circumstances& circumstances, const CallStack& culprit, Half half) {
  const std::vector<std::string> tests = failed_tests(finding.output).names;
  if (!tests.empty()) return {tests.begin(), tests.end()};
  if (half != Half::exact) return {fmt::format("status {}", symptoms.outcome.status)};
  return {"exits in " + exact_name(culprit), "says " + circumstances.last_words};
}

Marks marks_of_ending(const Finding& finding, const Symptoms& symptoms,
                      const Circumstances& circumstances, Half half) {
  if (is_hang(symptoms.outcome)) return marks_of_hang(finding, symptoms, circumstances, half);
  const CallStack none;
  const CallStack& culprit = finding.culprit ? finding.culprit->stack : none;
  const CallStack& earlier = finding.earlier ? finding.earlier->stack : none;
  switch (symptoms.outcome.ending) {
    case scheduler::Ending::use_after_free:
      // A thread that outlives its pool trips over one member after another.
      if (circumstances.is_pool && (half != Half::exact || circumstances.closing)) {
        return {culprit.empty() ? "" : culprit.back().function};
      }
      return {name_of(culprit, half), name_of(earlier, half)};
    case scheduler::Ending::data_race:
      // Workers pass over a known access from any caller, so callers can be no part of it.
      return {name_of(innermost(culprit), half), name_of(innermost(earlier), half)};
    case scheduler::Ending::exited:
      return marks_of_exit(finding, symptoms, circumstances, culprit, half);
    case scheduler::Ending::crash:
      return marks_of_crash(finding, symptoms, circumstances, culprit, half);
    default: return {name_of(culprit, half)};
  }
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

Marks marks_of(const Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances,
               Half half) {
  const properties::Symptom symptom = symptoms.violation.symptom;
  // The two sides of a lost wake-up are the whole of it, however the code came to be there.
  Marks marks = marks_of_gaps(finding, half);
  if (!marks.empty()) return marks;
  if (symptom == properties::Symptom::ending) {
    marks = marks_of_ending(finding, symptoms, circumstances, half);
  } else if (half != Half::exact) {
    marks = {fmt::format("symptom {}", static_cast<int>(symptom))};
  } else {
    marks = marks_of_broken_promise(finding, symptoms, circumstances);
  }
  // On real threads nothing is shrunk, so a fault that struck may have played no part.
  if (half != Half::exact && finding.engine != Engine::native)
    marks.merge(marks_of_faults(symptoms));
  return marks;
}

constexpr std::size_t kDigitsForMarks = 4;

std::string digits_for(const Marks& marks, Half half) {
  std::uint64_t hash = half == Half::exact ? 1 : 0;
  for (const std::string& mark : marks) hash = mix_text(hash, mark + '\n');
  return fmt::format("{:0{}x}", hash & 0xffff, kDigitsForMarks);
}

}  // namespace

Marks marks_of_lost_wake_ups(const Finding& finding) { return marks_of_gaps(finding, Half::exact); }

Marks marks_of_faults(const Symptoms& symptoms) {
  Marks marks;
  if (symptoms.traits.contains(Trait::task_threw)) marks.insert("after a throw");
  if (symptoms.traits.contains(Trait::thread_refused)) marks.insert("short of a thread");
  if (symptoms.traits.contains(Trait::allocation_refused)) marks.insert("short of memory");
  return marks;
}

std::string mark_of_drop(const DropSite& drop) {
  return "dropped in " + (drop.frame ? exact_name(*drop.frame) : "the destructor");
}

std::string id_of_cause(const Finding& finding, const Symptoms& symptoms,
                        const Circumstances& circumstances) {
  std::string id = finding.invariant + '-';
  for (const Half half : {Half::coarse, Half::exact}) {
    id += digits_for(marks_of(finding, symptoms, circumstances, half), half);
  }
  return id;
}

std::string former_id_of(const Finding& finding, const Symptoms& symptoms,
                         const Circumstances& circumstances) {
  return finding.invariant + '-' +
         digits_for(marks_of(finding, symptoms, circumstances, Half::former), Half::former);
}

bool is_former_id(const std::string& id) {
  return id.size() == id.rfind('-') + 1 + kDigitsForMarks;
}

}  // namespace poolcheck::stress
