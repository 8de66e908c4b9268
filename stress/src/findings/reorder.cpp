#include "findings/reorder.hpp"

#include <algorithm>
#include <map>

namespace poolcheck::stress {
namespace {

using scheduler::ChoiceKind;
using scheduler::Decision;

constexpr std::uint32_t kMainThreadIdentity = 0;

bool is_eventful_choice(const Decision& decision) {
  return decision.kind != ChoiceKind::thread && decision.kind != ChoiceKind::waiter &&
         decision.value != 0;
}

// Where `later` would be if the access step at `earlier` had not begun a new turn.
scheduler::AccessPosition joined(scheduler::AccessPosition earlier,
                                 scheduler::AccessPosition later) {
  if (later.unseen_turns != 0) return {earlier.unseen_turns + later.unseen_turns, later.budget};
  return {earlier.unseen_turns, later.budget - (scheduler::kAccessesPerTurn - earlier.budget + 1)};
}

}  // namespace

Complexity complexity_of(std::span<const Decision> decisions) {
  Complexity complexity{.length = decisions.size()};
  std::optional<std::uint32_t> running;
  for (const Decision& decision : decisions) {
    if (decision.preempts || is_eventful_choice(decision)) ++complexity.surprises;
    if (decision.kind != ChoiceKind::thread) continue;
    if (running && running != decision.value) ++complexity.switches;
    running = decision.value;
  }
  return complexity;
}

Decisions without_idle_accesses(Decisions decisions) {
  using scheduler::AccessPosition;
  Decisions kept;
  std::uint32_t running = kMainThreadIdentity;
  for (auto at = decisions.begin(); at != decisions.end(); ++at) {
    if (at->kind == ChoiceKind::thread) running = at->value;
    bool is_idle = at->kind == ChoiceKind::access && at->value != 0 && decisions.end() - at > 1 &&
                   at[1].kind == ChoiceKind::thread && at[1].value == running;
    if (is_idle && decisions.end() - at > 2 && at[2].kind == ChoiceKind::access) {
      const AccessPosition next =
          joined(AccessPosition::from_value(at->value), AccessPosition::from_value(at[2].value));
      is_idle = next.budget > 0;  // Or the longer turn would run out first.
      if (is_idle) at[2].value = next.value();
    }
    if (is_idle) {
      ++at;
    } else {
      kept.push_back(*at);
    }
  }
  return kept;
}

Reorderings::Reorderings(Decisions decisions) : decisions_(std::move(decisions)) {
  // The main thread runs first, though alone it makes no decision.
  runs_.push_back({0, 0, kMainThreadIdentity});
  for (std::size_t index = 0; index < decisions_.size(); ++index) {
    const Decision& decision = decisions_[index];
    if (decision.kind == ChoiceKind::thread && decision.value != runs_.back().thread) {
      runs_.push_back({index, index, decision.value});
    }
    runs_.back().end = index + 1;
  }

  using Kind = Edit::Kind;
  for (std::size_t kept = 0; kept < runs_.size(); kept += (runs_.size() - kept + 1) / 2) {
    edits_.push_back({Kind::truncate, kept, 0});
  }
  if (std::ranges::any_of(decisions_, is_eventful_choice)) {
    edits_.push_back({Kind::calm, 0, decisions_.size()});
  }
  constexpr std::size_t kNarrowestWindow = 5;
  for (std::size_t width = runs_.size(); width >= kNarrowestWindow; width /= 2) {
    for (std::size_t first = 0; first + 2 < runs_.size(); first += width) {
      edits_.push_back({Kind::gather, first, std::min(first + width, runs_.size())});
    }
  }
  for (std::size_t index = 0; index < decisions_.size(); ++index) {
    if (is_eventful_choice(decisions_[index])) edits_.push_back({Kind::calm, index, index + 1});
  }
  for (std::size_t run = 0; run + 1 < runs_.size(); ++run) add_edits_around(run);
}

std::size_t Reorderings::next_run_of_same_thread(std::size_t run) const {
  std::size_t next = run + 1;
  while (next < runs_.size() && runs_[next].thread != runs_[run].thread) ++next;
  return next;
}

void Reorderings::add_edits_around(std::size_t run) {
  if (!decisions_[runs_[run + 1].begin].preempts) return;
  const std::size_t resumed = next_run_of_same_thread(run);
  edits_.push_back({Edit::Kind::truncate, run + 1, 0});
  edits_.push_back({Edit::Kind::postpone, run, resumed});
  if (resumed == runs_.size()) return;
  edits_.push_back({Edit::Kind::advance, run, resumed});

  // One preemption hands over and the next hands back. The threads may do with one, in each other's
  // roles.
  constexpr std::size_t kFewRuns = 8, kFurthest = 32;
  if (runs_.size() > kFewRuns || !decisions_[runs_[resumed].begin].preempts) return;
  const std::size_t length = std::min(runs_[resumed].end - runs_[resumed].begin, kFurthest);
  for (std::size_t taken = 1; taken < length; ++taken)
    edits_.push_back({Edit::Kind::swap, run, taken});
}

Decisions Reorderings::operator[](std::size_t index) const {
  const auto [kind, first, last] = edits_[index];
  std::vector<Run> runs = runs_;
  const auto at = [&](std::size_t run) { return runs.begin() + static_cast<std::ptrdiff_t>(run); };
  const auto gather = [&](std::size_t begin, std::size_t end) {
    std::map<std::uint32_t, std::size_t> first_seen;
    for (std::size_t run = begin; run < end; ++run) first_seen.emplace(runs[run].thread, run);
    std::ranges::stable_sort(at(begin), at(end), {},
                             [&](const Run& run) { return first_seen[run.thread]; });
  };
  switch (kind) {
    case Edit::Kind::truncate: runs.resize(first); break;
    case Edit::Kind::postpone: std::rotate(at(first), at(first + 1), at(last)); break;
    case Edit::Kind::advance: std::rotate(at(first + 1), at(last), at(last + 1)); break;
    case Edit::Kind::gather: gather(first, last); break;
    case Edit::Kind::swap: {
      Run& resumed = runs[next_run_of_same_thread(first)];
      const Run head{resumed.begin, resumed.begin + last, resumed.thread};
      resumed.begin = head.end;
      runs.insert(at(first + 1), head);
      gather(first + 2, runs.size());
      break;
    }
    case Edit::Kind::calm: break;
  }
  Decisions result;
  for (const Run& run : runs) {
    for (std::size_t source = run.begin; source < run.end; ++source) {
      Decision& decision = result.emplace_back(decisions_[source]);
      const bool calmed = kind == Edit::Kind::calm && source >= first && source < last;
      if (calmed && is_eventful_choice(decision)) decision.value = 0;
    }
  }
  return result;
}

}  // namespace poolcheck::stress
