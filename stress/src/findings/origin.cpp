#include "findings/origin.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "findings/frames.hpp"

namespace poolcheck::stress {
namespace {

using properties::Blame;
using properties::EventKind;
using RawSteps = std::span<const scheduler::Step>;

RawSteps steps_of(const scheduler::Trace& trace) {
  return {trace.steps.data(), std::min(trace.step_count, scheduler::Trace::kCapacity)};
}

// One thread's steps between two events.
struct Stretch {
  scheduler::ThreadId thread = scheduler::kNoThread;
  std::uint32_t after = 0;
  std::uint32_t through = UINT32_MAX;

  bool has(const scheduler::Step& step) const {
    return step.thread == thread && step.number > after && step.number <= through;
  }
};

Stretch stretch_of_blamed_call(const properties::Violation& violation,
                               const properties::History& history) {
  const Blame blame = violation.particulars.blame;
  const bool submits = blame != Blame::destructor && is_submit(violation.particulars.action);
  const std::uint16_t subject = blame == Blame::submit ? violation.task
                                : submits              ? properties::task_of(violation.operation)
                                                       : violation.operation;
  const auto [opening, closing] =
      blame == Blame::destructor ? std::pair(EventKind::destroy_called, EventKind::destroy_returned)
      : submits                  ? std::pair(EventKind::submit_called, EventKind::submit_returned)
                                 : std::pair(EventKind::called, EventKind::returned);
  Stretch stretch;
  for (const properties::Event& event : history.events()) {
    if (blame != Blame::destructor && event.subject != subject) continue;
    if (event.kind == opening) stretch = {event.thread, event.step};
    if (event.kind == closing) return {stretch.thread, stretch.after, event.step};
  }
  return stretch;
}

Stretch stretch_of_future_read(properties::TaskId task, const properties::History& history) {
  std::array<std::uint32_t, scheduler::kMaxThreads> latest_event{};
  for (const properties::Event& event : history.events()) {
    std::uint32_t& previous = latest_event[event.thread % latest_event.size()];
    if (event.kind == EventKind::future_read && event.subject == task) {
      return {event.thread, previous, event.step};
    }
    previous = event.step;
  }
  return {};
}

struct RawDrop {
  scheduler::Stack stack;
  scheduler::ThreadId thread;
  std::span<const properties::Event> events_before;
};

// A std::future keeps its task alive, so the pool's part ends when it breaks the promise.
std::optional<RawDrop> drop_that_resolves_future(properties::TaskId task, const Channel& channel,
                                                 Symbolizer& symbolizer) {
  using scheduler::OperationKind;
  const Stretch reading = stretch_of_future_read(task, channel.history);
  std::set<std::uintptr_t> loaded;
  for (const scheduler::Step& step : steps_of(channel.trace)) {
    if (reading.has(step) && step.operation == OperationKind::load) loaded.insert(step.address);
  }
  const scheduler::Step* resolving = nullptr;
  for (const scheduler::Step& step : steps_of(channel.trace)) {
    if (step.number > reading.through || reading.has(step) || !loaded.contains(step.address))
      continue;
    for (const char* function : {"_M_break_promise", "_M_set_result"}) {
      if (symbolizer.is_inside(channel.trace, step.stack,
                               std::string("std::__future_base::_State_baseV2::") + function)) {
        resolving = &step;
      }
    }
  }
  if (resolving == nullptr || symbolizer.user_frames(channel.trace, resolving->stack).empty()) {
    return std::nullopt;
  }
  const auto events = channel.history.events();
  const auto later =
      std::ranges::lower_bound(events, resolving->number, {}, &properties::Event::step);
  return RawDrop{resolving->stack, resolving->thread, {events.begin(), later}};
}

std::optional<RawDrop> find_drop(const properties::Violation& violation, const Channel& channel,
                                 Symbolizer& symbolizer) {
  if (is_loss(violation.symptom)) {
    if (auto drop = drop_that_resolves_future(violation.task, channel, symbolizer)) return drop;
  }
  if (violation.particulars.drop == 0) return std::nullopt;
  const properties::TaskDrop& drop = channel.history.task_drops[violation.task];
  const auto events = channel.history.events();
  return RawDrop{channel.history.drop_of(violation.task)->stack, drop.thread,
                 events.first(std::min<std::size_t>(drop.events_before, events.size()))};
}

bool destroys(const Frame& frame) {
  return frame.function.find('~') != std::string::npos || frame.function.ends_with("operator=");
}

// If the task was dropped within its own submit: the pool's last function to take a step in that.
std::optional<Frame> last_frame_of_submit(const RawDrop& drop, properties::TaskId task,
                                          std::size_t callers, const Channel& channel,
                                          Symbolizer& symbolizer) {
  const bool has_returned = std::ranges::any_of(drop.events_before, [&](const auto& event) {
    return event.kind == EventKind::submit_returned && event.subject == task;
  });
  const Stretch submit = stretch_of_blamed_call(
      {.task = task, .particulars = {.blame = Blame::submit}}, channel.history);
  if (has_returned || submit.thread != drop.thread) return std::nullopt;
  std::optional<Frame> last;
  for (const scheduler::Step& step : steps_of(channel.trace)) {
    if (!submit.has(step)) continue;
    const CallStack stack = symbolizer.frames_of_call(channel.trace, step.stack);
    if (std::ranges::any_of(stack, destroys)) continue;
    const auto frame = std::ranges::find_if_not(stack, only_locks);
    if (static_cast<std::size_t>(stack.end() - frame) > callers) last = *frame;
  }
  return last;
}

}  // namespace

std::optional<std::size_t> pool_closed_by(const properties::Event& event,
                                          const properties::Scenario& scenario) {
  if (event.kind == EventKind::destroy_called) return event.subject;
  if (event.kind != EventKind::called) return std::nullopt;
  const properties::Operation& call = scenario.slots[event.subject];
  if (!is_close(call.action)) return std::nullopt;
  return call.pool;
}

std::optional<DropSite> site_of_drop(const Failure& failure, const Channel& channel,
                                     Symbolizer& symbolizer) {
  const properties::Violation& violation = failure.symptoms.violation;
  const bool is_lost = is_loss(violation.symptom);
  if (!is_lost && violation.symptom != properties::Symptom::destroyed_twice) return std::nullopt;
  const std::optional<RawDrop> drop = find_drop(violation, channel, symbolizer);
  if (!drop) return std::nullopt;

  const properties::Scenario& scenario = failure.unit.scenario;
  const bool while_open =
      is_lost && std::ranges::none_of(drop->events_before, [&](const auto& event) {
        return pool_closed_by(event, scenario) == properties::pool_of(scenario, violation.task);
      });
  const CallStack stack = symbolizer.frames_of_call(channel.trace, drop->stack);
  const Frame* frame = frame_that_drops(stack);
  // The caller destroys an argument, so the adapter seems to drop what the pool turns down.
  if (is_lost && (frame == nullptr || frame == &stack.back())) {
    const std::size_t callers = frame != nullptr ? 1 : 0;
    if (auto last = last_frame_of_submit(*drop, violation.task, callers, channel, symbolizer)) {
      return DropSite{std::move(last), true, while_open};
    }
  }
  if (stack.empty()) return std::nullopt;
  return DropSite{frame != nullptr ? std::optional(*frame) : std::nullopt, false, while_open};
}

const Frame* frame_that_drops(const CallStack& stack) {
  // Outermost come the destructors of the adapter and the pool; innermost, those of the wrappers
  // around the task, which are the same wherever it is dropped.
  const auto beyond_pool = std::find_if_not(stack.rbegin(), stack.rend(), destroys);
  if (beyond_pool == stack.rend()) return nullptr;
  return &*std::prev(std::find_if(beyond_pool, stack.rend(), destroys));
}

std::string function_of_blamed_call(const Failure& failure, const Channel& channel,
                                    Symbolizer& symbolizer) {
  const properties::Violation& violation = failure.symptoms.violation;
  if (violation.particulars.blame == Blame::no_call) return "";
  const Stretch call = stretch_of_blamed_call(violation, channel.history);
  // A call's first step is the same in every schedule. But the ways to stop a pool all begin
  // alike, so for those it is the function that holds all the steps.
  const bool stops =
      violation.particulars.blame == Blame::destructor || is_stop(violation.particulars.action);
  CallStack shared;
  for (const scheduler::Step& step : steps_of(channel.trace)) {
    if (!call.has(step) || step.operation == scheduler::OperationKind::destroy) continue;
    const CallStack stack = symbolizer.user_frames(channel.trace, step.stack);
    if (stack.empty()) continue;
    keep_shared_callers(shared, stack);
    if (!stops) break;
  }
  const auto frame = std::ranges::find_if_not(shared, only_locks);
  return frame == shared.end() ? "" : exact_name(*frame);
}

std::vector<CallStack> loops_of_livelock(std::span<const Step> spinning) {
  constexpr std::size_t kStepsToShowALoop = 16;
  std::map<ThreadIndex, std::pair<CallStack, std::size_t>> by_thread;
  for (const Step& step : spinning) {
    if (step.stack.empty()) continue;
    auto& [loop, steps] = by_thread[step.thread];
    keep_shared_callers(loop, step.stack);
    ++steps;
  }
  std::vector<CallStack> loops;
  for (const auto& [thread, seen] : by_thread) {
    if (seen.second >= kStepsToShowALoop) loops.push_back(seen.first);
  }
  return loops;
}

std::string fixed_last_words(const Failure& failure, const Channel& channel,
                             std::string_view output, Symbolizer& symbolizer) {
  constexpr std::size_t kLongestLine = 1000;
  std::string_view line = failure.symptoms.outcome.detail.data();
  if (line.empty()) {  // Only `controlled` sees what is written where.
    line = output.substr(0, output.find_last_not_of('\n') + 1);
    line = line.substr(line.rfind('\n') + 1, kLongestLine);
  }
  const auto is_in_number = [](unsigned char c) { return std::isdigit(c) != 0 || c == '#'; };
  const auto is_in_word = [&](unsigned char c) {
    return std::isalpha(c) != 0 || c > 127 || is_in_number(c);
  };
  std::set<std::string_view> words;  // A list may be of any length, and in any order.
  for (const auto* at = line.begin();
       (at = std::find_if(at, line.end(), is_in_word)) != line.end();) {
    const std::string_view word(at, std::find_if_not(at, line.end(), is_in_word));
    // Machines check the code out in different folders.
    const auto* boundary =
        std::find_if(at, line.end(), [](char c) { return c == ' ' || c == '/'; });
    const bool is_in_folder = boundary != line.end() && *boundary == '/';
    if (!is_in_folder && std::ranges::none_of(word, is_in_number) &&
        symbolizer.is_constant_word(channel.trace, word)) {
      words.insert(word);
    }
    at = word.end();
  }
  std::string text;
  for (const std::string_view word : words) text.append(word).append(" ");
  return text;
}

}  // namespace poolcheck::stress
