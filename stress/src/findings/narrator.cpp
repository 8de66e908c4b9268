#include "findings/narrator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "files/names.hpp"
#include "findings/cast.hpp"
#include "findings/cause.hpp"
#include "findings/kinship.hpp"
#include "findings/origin.hpp"
#include "findings/phrases.hpp"
#include "findings/test_output.hpp"
#include "findings/waits.hpp"
#include "poolcheck/properties/words.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

using properties::EventKind;
using properties::Invariant;
using scheduler::Ending;
using scheduler::kNoThread;

bool is_injected(EventKind kind) {
  return kind == EventKind::stall_began || kind == EventKind::thread_refused ||
         kind == EventKind::allocation_refused || kind == EventKind::copy_threw;
}

bool is_generated(const Frame& frame) { return frame.file.ends_with(kGeneratedSuffix); }

std::string in_function(const CallStack& stack) {
  return stack.empty() || stack.front().function.empty() ? "" : " in " + stack.front().function;
}

// ThreadSanitizer prints among the program's own output. Its last report is the one that counted.
std::string take_sanitizer_report(std::string& output) {
  constexpr std::string_view kOpening = "==================\nWARNING: ThreadSanitizer";
  constexpr std::string_view kRule = "==================\n";
  std::string report;
  for (std::size_t begin = 0; (begin = output.find(kOpening, begin)) != std::string::npos;) {
    const std::size_t end = std::min(output.find(kRule, begin + kOpening.size()), output.size());
    report = output.substr(begin + kRule.size(), end - begin - kRule.size());
    output.erase(begin, end + kRule.size() - begin);
  }
  return report;
}

class Narrator {
 public:
  Narrator(const Session& session, const Failure& failure, const Channel& channel,
           Symbolizer& symbolizer)
      : session_(session),
        failure_(failure),
        outcome_(failure.symptoms.outcome),
        channel_(channel),
        trace_(channel.trace),
        steps_(trace_.steps.data(), std::min(trace_.step_count, scheduler::Trace::kCapacity)),
        racy_accesses_(
            trace_.racy_accesses.data(),
            std::min<std::size_t>(trace_.racy_access_count, trace_.racy_accesses.size())),
        events_(channel.history.events()),
        symbolizer_(symbolizer),
        cast_(steps_, racy_accesses_, events_, session.is_pool()) {}

  Finding tell(std::string output) {
    const std::optional<DropSite> drop = site_of_drop(failure_, channel_, symbolizer_);
    Symptoms symptoms = failure_.symptoms;
    properties::Violation& violation = symptoms.violation;
    // How the pool went on to end has no part in that.
    if (drop && drop->while_open) violation.symptom = properties::Symptom::lost;
    finding_.invariant = properties::info(violation.invariant).name;
    finding_.engine = session_.engine();
    finding_.replays_exactly = session_.engine() != Engine::native;
    const std::string sanitizer_report = take_sanitizer_report(output);
    finding_.output = std::move(output);
    for (const faults::KindInfo& fault : faults::kKinds) {
      if (failure_.symptoms.fired.contains(fault.kind)) finding_.faults.emplace_back(fault.name);
    }

    tell_steps();
    if (outcome_.ending == Ending::livelock) study_spins();
    tell_events();
    if (is_hang(outcome_)) tell_waits();
    if (violation.symptom == properties::Symptom::ending) {
      tell_ending();
    } else {
      finding_.sentence = properties::violation_sentence(failure_.unit.scenario, violation);
    }
    if (finding_.earlier) finding_.sanitizer_report = sanitizer_report;
    if (waits_in_standard_semaphore()) {
      finding_.sentence +=
          " A thread waits in std::counting_semaphore, which can itself lose a wake-up in "
          "libstdc++ 12 (GCC bug 104928).";
    }
    if (session_.is_pool()) tell_scenario();
    if (drop) tell_drop(*drop);

    const Circumstances found = circumstances_with_origin(drop);
    finding_.id = id_of_cause(finding_, symptoms, found);
    finding_.former_id = former_id_of(finding_, failure_.symptoms, found);
    add_kinship(finding_, symptoms, found);
    hide_generated_frames();
    if (!finding_.location) finding_.location = place_nearest_evidence();
    tell_threads();
    return std::move(finding_);
  }

 private:
  // A spin repeats a few stacks thousands of times.
  const CallStack& frames(const scheduler::Stack& stack) {
    const std::size_t depth = std::min<std::size_t>(stack.depth, stack.addresses.size());
    const auto [entry, is_new] = frames_by_stack_.try_emplace(
        {reinterpret_cast<const char*>(stack.addresses.data()), depth * sizeof(std::uintptr_t)});
    if (is_new) entry->second = symbolizer_.user_frames(trace_, stack);
    return entry->second;
  }

  std::optional<ThreadIndex> thread_if_any(scheduler::ThreadId slot, std::uint32_t step) {
    return slot == kNoThread ? std::nullopt : std::optional(cast_.thread(slot, step));
  }

  std::string name_if_any(std::optional<ThreadIndex> thread) {
    return thread ? cast_.name(*thread) : "";
  }

  void tell_steps() {
    using scheduler::StepResult;
    for (const scheduler::Step& raw : steps_) {
      Step& step = finding_.steps.emplace_back();
      step.number = raw.number;
      step.thread = cast_.thread(raw.thread, raw.number);
      step.operation = word(raw.operation);
      step.object = cast_.object(raw.object_kind, raw.object);
      step.result = word(raw.result);
      step.other = thread_if_any(raw.other, raw.number);
      step.text = step_phrase(raw, step.object, name_if_any(step.other));
      // Reports hide a step that has no stack, but it still tells a picture which thread ran.
      const bool is_quiet = raw.operation == scheduler::OperationKind::harness && !raw.preempts;
      if (!is_quiet) step.stack = frames(raw.stack);
      step.cause = raw.cause;
      step.nanoseconds = std::max<std::int64_t>(raw.nanoseconds - steps_.front().nanoseconds, 0);
      step.preempts = raw.preempts;
      step.fault = raw.result == StepResult::injected || raw.result == StepResult::spurious ||
                   (raw.result == StepResult::timed_out && outcome_.early_timeouts > 0);
    }
  }

  void study_spins() {
    std::vector<Step>& steps = finding_.steps;
    if (!outcome_.was_fair || steps.size() <= scheduler::Trace::kStepsToStudy) return;
    loops_ = loops_of_livelock(std::span(steps).last(scheduler::Trace::kStepsToStudy));
    steps.resize(steps.size() - scheduler::Trace::kStepsToStudy);
  }

  void tell_racy_access(const scheduler::RacyAccess& racy) {
    const scheduler::Access& access = racy.access;
    if (finding_.steps.empty() || access.step > finding_.steps.back().number) return;
    const ThreadIndex thread = cast_.thread(access.thread, access.step);
    if (racy.is_announcement && cast_.last_step_of(thread) > access.step) return;
    CallStack stack = frames(access.stack);
    std::erase_if(stack, is_generated);
    if (stack.empty()) return;
    const auto phrase = racy.is_announcement ? announced_phrase : racy_phrase;
    finding_.events.push_back(
        {.after_step = access.step,
         .thread = thread,
         .text = phrase(access.kind, cast_.object(scheduler::ObjectKind::variable, racy.variable)),
         .stack = std::move(stack)});
  }

  void tell_events() {
    auto racy = racy_accesses_;
    for (std::size_t index = 0;; ++index) {
      for (; !racy.empty() && racy.front().events_before <= index; racy = racy.subspan(1)) {
        tell_racy_access(racy.front());
      }
      if (index == events_.size()) return;
      const properties::Event& event = events_[index];
      std::string text = properties::event_phrase(failure_.unit.scenario, event);
      // Under control, a step says as much.
      if (text.empty() || (event.kind == EventKind::thread_refused && !steps_.empty())) continue;
      finding_.events.push_back({event.step, cast_.thread(event.thread, event.step),
                                 std::move(text), is_injected(event.kind),
                                 index == failure_.symptoms.violation.event});
    }
  }

  void tell_waits() {
    for (scheduler::ThreadId slot = 0; slot < trace_.thread_count && slot < kNoThread; ++slot) {
      const scheduler::ThreadEnd& end = trace_.threads.at(slot);
      if (end.finished) continue;
      Wait& wait = finding_.waits.emplace_back();
      wait.thread = cast_.thread(slot);
      wait.awaited = thread_if_any(end.awaited, UINT32_MAX);
      wait.text =
          wait_phrase(end, cast_.object(end.object_kind, end.object), name_if_any(wait.awaited));
      wait.stack = frames(end.stack);
      if (const Step* notify = notify_in_the_gap(finding_.steps, wait.thread)) {
        wait.early_notify = notify->number;
      }
    }
    if (std::ranges::any_of(finding_.waits, &Wait::early_notify)) return;
    for (Wait& wait : finding_.waits) {
      const Step* notify = last_notify_before_wait(finding_.steps, wait.thread);
      if (notify != nullptr && is_needed(wait)) wait.early_notify = notify->number;
    }
  }

  bool is_needed(const Wait& wait) const {
    return std::ranges::any_of(finding_.waits,
                               [&](const Wait& other) { return other.awaited == wait.thread; });
  }

  // The wait that is most to blame.
  const Wait* main_wait() const {
    const auto rank = [&](const Wait& wait) {
      return std::tuple(wait.early_notify != 0, !wait.stack.empty(),
                        awaits_itself(finding_.waits, wait), !wait.awaited,
                        cast_.is_client(wait.thread) || is_needed(wait));
    };
    const auto best = std::ranges::max_element(finding_.waits, {}, rank);
    return best == finding_.waits.end() ? nullptr : &*best;
  }

  bool waits_in_standard_semaphore() {
    const auto threads =
        std::span(trace_.threads).first(is_hang(outcome_) ? trace_.thread_count : 0);
    return std::ranges::any_of(threads, [&](const scheduler::ThreadEnd& end) {
      return end.blocked && symbolizer_.is_inside(trace_, end.stack, "std::__atomic_semaphore::");
    });
  }

  void tell_hang() {
    const Wait* wait = main_wait();
    const std::string who = wait != nullptr ? cast_.name(wait->thread) : "a thread";
    const std::string where = wait != nullptr ? in_function(wait->stack) : "";
    if (wait != nullptr && !wait->stack.empty()) finding_.location = wait->stack.front();
    if (outcome_.ending == Ending::livelock) {
      finding_.sentence =
          fmt::format("Livelock: threads keep running, but {} never gets further{}.", who, where);
    } else if (wait != nullptr && wait->early_notify != 0) {
      finding_.sentence =
          fmt::format("Lost wake-up: {} waits for ever{}, because the notify came before its wait.",
                      who, where);
    } else if (wait != nullptr && wait->stack.empty() && circumstances().task_stranded) {
      finding_.sentence = "Deadlock: a task was accepted and never starts, and no thread can run.";
    } else {
      finding_.sentence =
          fmt::format("Deadlock: {} waits for ever{}, and no thread can run.", who, where);
    }
  }

  // The mutex, condition variable or the like that the access is to, or nothing.
  std::string object_at(const scheduler::Access& access) {
    const auto step = std::ranges::find(steps_.rbegin(), steps_.rend(), access.address,
                                        &scheduler::Step::address);
    if (step == steps_.rend() || step->object_kind == scheduler::ObjectKind::atomic ||
        step->object_kind == scheduler::ObjectKind::variable)
      return "";
    return cast_.object(step->object_kind, step->object);
  }

  Access side_of(const scheduler::Access& access, std::string text) {
    return {std::move(text), cast_.thread(access.thread, access.step), access.step,
            frames(access.stack)};
  }

  std::string clause(const Access& access) {
    return fmt::format("{} {}{}", cast_.name(access.thread), access.text,
                       in_function(access.stack));
  }

  void tell_ending() {
    if (is_hang(outcome_)) return tell_hang();
    if (failure_.symptoms.violation.invariant == Invariant::no_crash) {
      // A return from main() has no place.
      if (outcome_.ending == Ending::exited ? !frames(trace_.culprit.stack).empty()
                                            : trace_.culprit.stack.depth > 0) {
        finding_.culprit = side_of(trace_.culprit, crash_phrase(outcome_));
      }
      finding_.sentence = fmt::format("The program {}.", crash_phrase(outcome_));
      const FailedTests tests = failed_tests(finding_.output);
      if (outcome_.ending == Ending::exited && !tests.names.empty()) {
        finding_.sentence = fmt::format("A test fails: {}.", fmt::join(tests.names, ", "));
        finding_.location = tests.first_failure;
        return;
      }
    } else {
      finding_.culprit =
          side_of(trace_.culprit, access_phrase(trace_.culprit, object_at(trace_.culprit)));
      if (trace_.earlier.kind != scheduler::AccessKind::none) {
        finding_.earlier =
            side_of(trace_.earlier, access_phrase(trace_.earlier, object_at(trace_.culprit)));
      }
      const bool is_race = outcome_.ending == Ending::data_race;
      const std::string other =
          finding_.earlier ? clause(*finding_.earlier) : "another thread uses it";
      finding_.sentence = is_race
                              ? fmt::format("Data race: {} while {}, with nothing to order them.",
                                            clause(*finding_.culprit), other)
                              : fmt::format("Use after free: {}{}.", clause(*finding_.culprit),
                                            finding_.earlier ? ", after " + other : "");
    }
    for (const auto* side : {&finding_.earlier, &finding_.culprit}) {
      if (*side && !(*side)->stack.empty()) finding_.location = (*side)->stack.front();
    }
  }

  // The last thing that the user's code did before the promise broke, on that thread if possible.
  std::optional<Frame> place_nearest_evidence() const {
    const auto evidence = std::ranges::find_if(finding_.events, &Event::evidence);
    const bool has_evidence = evidence != finding_.events.end();
    std::optional<Frame> on_any_thread, on_that_thread;
    for (const Step& step : finding_.steps) {
      if (has_evidence && step.number > evidence->after_step) break;
      if (step.stack.empty()) continue;
      on_any_thread = step.stack.front();
      if (has_evidence && step.thread == evidence->thread) on_that_thread = on_any_thread;
    }
    return on_that_thread ? on_that_thread : on_any_thread;
  }

  // Only once the id is made, which may depend on their names.
  void hide_generated_frames() {
    for (Step& step : finding_.steps) std::erase_if(step.stack, is_generated);
    for (Wait& wait : finding_.waits) std::erase_if(wait.stack, is_generated);
    for (auto* side : {&finding_.culprit, &finding_.earlier}) {
      if (*side) std::erase_if((*side)->stack, is_generated);
    }
    if (finding_.location && is_generated(*finding_.location)) finding_.location.reset();
  }

  void tell_drop(const DropSite& drop) {
    if (drop.while_open) finding_.excused_by.clear();  // Those settings are about a pool's end.
    if (!drop.frame) {
      finding_.sentence += " It was destroyed with the pool.";
      return;
    }
    finding_.location = drop.frame;
    finding_.sentence +=
        drop.turned_down ? " Its submit ended" + in_function({*drop.frame}) + " without keeping it."
                         : " It was destroyed" + in_function({*drop.frame}) + '.';
  }

  void tell_scenario() {
    const properties::PoolDescription& pool = session_.pools().at(failure_.unit.variant);
    const properties::Scenario& scenario = failure_.unit.scenario;
    if (session_.pools().size() > 1) finding_.variant = pool.variant.data();
    finding_.operations = scenario.operation_count;
    finding_.scenario = properties::scenario_lines(pool, scenario);
    finding_.excused_by = properties::excusing_field(pool, scenario, failure_.symptoms.violation);
  }

  void tell_threads() {
    for (ThreadIndex thread = 0; thread < cast_.size(); ++thread) {
      finding_.threads.push_back({cast_.name(thread), {}});
    }
    for (const Step& step : finding_.steps) {
      if (step.operation == "spawn" && step.other)
        finding_.threads[*step.other].started_at = step.stack;
    }
  }

  Circumstances circumstances() const {
    return circumstances_in(events_, failure_.unit.scenario, cast_, session_.is_pool());
  }

  Circumstances circumstances_with_origin(const std::optional<DropSite>& drop) {
    Circumstances found = circumstances();
    found.drop = drop;
    found.blamed_function = function_of_blamed_call(failure_, channel_, symbolizer_);
    found.loops = loops_;
    if (is_failing_exit(failure_.symptoms) || is_abort(outcome_)) {
      found.last_words = fixed_last_words(failure_, channel_, finding_.output, symbolizer_);
    }
    return found;
  }

  const Session& session_;
  const Failure& failure_;
  const scheduler::Outcome& outcome_;
  const Channel& channel_;
  const scheduler::Trace& trace_;
  std::span<const scheduler::Step> steps_;
  std::span<const scheduler::RacyAccess> racy_accesses_;
  std::span<const properties::Event> events_;
  Symbolizer& symbolizer_;
  std::unordered_map<std::string, CallStack> frames_by_stack_;
  std::vector<CallStack> loops_;
  Cast cast_;
  Finding finding_;
};

}  // namespace

Finding narrate(const Session& session, const Failure& failure, const WorkerProcess& worker,
                Symbolizer& symbolizer) {
  return Narrator(session, failure, worker.channel(), symbolizer).tell(worker.output());
}

}  // namespace poolcheck::stress
