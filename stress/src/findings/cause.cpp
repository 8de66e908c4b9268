#include "findings/cause.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/early_notify.hpp"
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

Marks marks_of_hang(const Finding& finding, const Symptoms& symptoms,
                    const Circumstances& circumstances) {
  Marks marks;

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
    case scheduler::Ending::exited: return {fmt::format("status {}", symptoms.outcome.status)};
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

Marks sites_of_race(const Finding& finding, const Circumstances& circumstances) {
  Marks sites;
  for (const auto* side : {&finding.culprit, &finding.earlier}) {
    if (!*side || (*side)->stack.empty()) continue;
    const CallStack& stack = (*side)->stack;
    sites.insert(fmt::format("{}:{}", stack.front().file, stack.front().line));
    if (circumstances.is_pool && stack.back().function.find('~') != std::string::npos) {
      sites.insert("the pool's destructor");
    }
  }
  return sites;
}

}  // namespace

bool Cause::absorb(const Cause& other) {
  const auto is_shared = [&](const std::string& site) { return sites.contains(site); };
  if (id != other.id && std::ranges::none_of(other.sites, is_shared)) return false;
  sites.insert(other.sites.begin(), other.sites.end());
  return true;
}

Cause cause_of(const Finding& finding, const Symptoms& symptoms,
               const Circumstances& circumstances) {
  const properties::Violation& violation = symptoms.violation;
  const Marks marks = marks_of(finding, symptoms, circumstances);
  std::uint64_t hash = 0;
  for (const std::string& mark : marks) {
    for (const char c : mark + '\n') hash = mix(hash, static_cast<unsigned char>(c));
  }
  Cause cause{fmt::format("{}-{:04x}", finding.invariant, hash & 0xffff), {}};
  cause.while_unwinding =
      circumstances.constructing && (symptoms.fired.contains(faults::Kind::thread_create) ||
                                     symptoms.fired.contains(faults::Kind::alloc));
  if (violation.invariant == properties::Invariant::no_data_race) {
    cause.sites = sites_of_race(finding, circumstances);
  }
  return cause;
}

}  // namespace poolcheck::stress
