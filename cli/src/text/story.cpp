#include "poolcheck/cli/story.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

const stress::Frame* innermost(const stress::CallStack& stack) {
  return stack.empty() ? nullptr : &stack.front();
}

Emphasis emphasis_of(const stress::Step& step, const stress::Finding& finding) {
  const auto missed_it = [&](const stress::Wait& wait) { return wait.early_notify == step.number; };
  if (std::any_of(finding.waits.begin(), finding.waits.end(), missed_it)) return Emphasis::evidence;
  if (step.fault) return Emphasis::fault;
  return step.preempts ? Emphasis::preemption : Emphasis::none;
}

Emphasis emphasis_of(const stress::Event& event) {
  if (event.evidence) return Emphasis::evidence;
  if (!event.stack.empty()) return Emphasis::none;
  return event.fault ? Emphasis::fault : Emphasis::event;
}

bool is_same_step(const Moment& left, const Moment& right) {
  return left.emphasis == Emphasis::none && right.emphasis == Emphasis::none &&
         left.thread == right.thread && left.text == right.text &&
         left.place->line == right.place->line;
}

// "yields", a hundred times over, becomes one moment.
std::vector<Moment> with_runs_folded(const std::vector<Moment>& moments) {
  std::vector<Moment> folded;
  for (auto first = moments.begin(); first != moments.end();) {
    const auto end = std::find_if_not(
        first + 1, moments.end(), [&](const Moment& next) { return is_same_step(*first, next); });
    folded.push_back(*first);
    if (end - first > 1) folded.back().text += " (" + counted(end - first, "time") + ")";
    first = end;
  }
  return folded;
}

// Marks each step that its thread has just taken, word for word, several times: a spin.
std::vector<bool> repeats_in(const std::vector<Moment>& moments) {
  constexpr std::size_t kLongestLoop = 12;
  constexpr int kRoundsShown = 2;
  std::vector<bool> repeats(moments.size());
  for (std::size_t index = 0; index < moments.size(); ++index) {
    const Moment& moment = moments[index];
    if (moment.emphasis != Emphasis::none) continue;
    int rounds = 0;
    const std::size_t reach = std::min(index, kLongestLoop * kRoundsShown);
    for (std::size_t back = 1; back <= reach; ++back) {
      const Moment& earlier = moments[index - back];
      if (earlier.thread != moment.thread || earlier.emphasis != Emphasis::none) break;
      if (is_same_step(earlier, moment)) ++rounds;
    }
    repeats[index] = rounds >= kRoundsShown;
  }
  return repeats;
}

std::vector<bool> most_telling(const std::vector<Moment>& moments, std::size_t limit) {
  constexpr std::size_t kNeighbours = 2;
  const std::vector<bool> repeats = repeats_in(moments);
  const auto weight = [&](std::size_t index) {
    if (moments[index].emphasis != Emphasis::none) {
      return 1 + static_cast<int>(moments[index].emphasis);
    }
    const std::size_t end = std::min(moments.size(), index + kNeighbours + 1);
    for (std::size_t near = index - std::min(index, kNeighbours); near < end; ++near) {
      if (moments[near].emphasis > Emphasis::event) return 1;
    }
    return repeats[index] ? -1 : 0;
  };
  std::vector<std::size_t> order(moments.size());
  std::iota(order.rbegin(), order.rend(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t left, std::size_t right) {
    return weight(left) > weight(right);
  });
  order.resize(std::min(limit, order.size()));
  std::vector<bool> kept(moments.size());
  for (const std::size_t index : order) kept[index] = true;
  return kept;
}

}  // namespace

std::vector<Moment> all_moments(const stress::Finding& finding) {
  // Each with the step that it is or follows. The sort is stable, so a step comes first.
  std::vector<std::pair<std::uint32_t, Moment>> timed;
  for (const stress::Step& step : finding.steps) {
    const Emphasis emphasis = emphasis_of(step, finding);
    timed.push_back(
        {step.number,
         {step.number, step.thread, step.text, innermost(step.stack), emphasis, &step.stack}});
  }
  for (const stress::Event& event : finding.events) {
    timed.push_back({event.after_step,
                     {0, event.thread, event.text, innermost(event.stack), emphasis_of(event),
                      event.stack.empty() ? nullptr : &event.stack}});
  }
  for (const auto* side : {&finding.earlier, &finding.culprit}) {
    if (!*side) continue;
    const stress::Access& access = **side;
    timed.push_back({finding.steps.empty() ? UINT32_MAX : access.after_step,
                     {0, access.thread, access.text, innermost(access.stack), Emphasis::evidence,
                      &access.stack}});
  }
  std::stable_sort(timed.begin(), timed.end(),
                   [](const auto& left, const auto& right) { return left.first < right.first; });
  std::vector<Moment> moments;
  moments.reserve(timed.size());
  for (auto& entry : timed) moments.push_back(std::move(entry.second));
  return moments;
}

std::vector<Moment> story_of(const stress::Finding& finding, std::size_t limit) {
  std::vector<Moment> moments = all_moments(finding);
  std::erase_if(moments, [&](const Moment& moment) {
    // Without steps, nothing says when an access happened.
    if (finding.steps.empty()) return moment.stack != nullptr;
    return moment.place == nullptr && moment.emphasis == Emphasis::none;
  });
  moments = with_runs_folded(moments);
  const std::vector<bool> kept = most_telling(moments, limit);
  std::vector<Moment> story;
  std::size_t omitted = 0;
  for (std::size_t index = 0; index < moments.size(); ++index) {
    if (!kept[index]) {
      ++omitted;
      continue;
    }
    moments[index].omitted_before = std::exchange(omitted, 0);
    story.push_back(std::move(moments[index]));
  }
  return story;
}

std::string thread_name(const stress::Finding& finding, stress::ThreadIndex thread) {
  return thread < finding.threads.size() ? printable(finding.threads[thread].name)
                                         : "thread " + std::to_string(thread);
}

}  // namespace poolcheck::cli
