// What to try on a pool, and what the usual pool answers.
#include <algorithm>

#include "infer/plan.hpp"

namespace poolcheck::cli {
namespace {

std::vector<int> offered_as(const Candidates& candidates, const Offers& offers,
                            Candidate::Kind kind, Role role = Role::none) {
  std::vector<int> numbers;
  for (const auto& [number, offered] : offers) {
    const Candidate& candidate = candidates.all.at(number);
    if (candidate.kind == kind && candidate.role == role) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

std::vector<Basics> possible_basics(const Candidates& candidates, const Offers& offers) {
  std::vector<int> submits = offered_as(candidates, offers, Candidate::Kind::submit);
  std::stable_partition(submits.begin(), submits.end(), [&](int number) {
    return offers.at(number).returns == trial::Returns::future;
  });
  std::vector<int> starters = offered_as(candidates, offers, Candidate::Kind::member, Role::start);
  starters.insert(starters.begin(), kNoCandidate);
  for (const int resize : offered_as(candidates, offers, Candidate::Kind::member, Role::resize))
    starters.push_back(resize);

  std::vector<Basics> possible;
  for (const int submit : submits) {
    for (const int making : offered_as(candidates, offers, Candidate::Kind::making)) {
      for (const int starter : starters) possible.push_back({making, starter, submit});
    }
  }
  std::stable_partition(possible.begin(), possible.end(), [&](const Basics& basics) {
    return candidates.all[basics.making].sets_workers ||
           (basics.starter != kNoCandidate && candidates.all[basics.starter].sets_workers);
  });
  return possible;
}

std::vector<Experiment> experiments_for(const Candidates& candidates, const Offers& offers) {
  const auto members = [&](Role role) {
    return offered_as(candidates, offers, Candidate::Kind::member, role);
  };
  std::vector<Experiment> experiments = {{"width"},  {"overtaking"}, {"overflow"}, {"backlog"},
                                         {"ending"}, {"late_child"}, {"throwing"}};
  std::vector<int> waits_or_closes = members(Role::wait);
  for (const int close : members(Role::close)) waits_or_closes.push_back(close);
  for (const int member : waits_or_closes) {
    for (const char* name : {"backlog", "ending", "throwing", "foreign_wait"})
      experiments.push_back({name, member});
  }
  for (const int purge : members(Role::purge)) experiments.push_back({"backlog", purge});
  for (const int wait : members(Role::timed_wait)) experiments.push_back({"timed_wait", wait});
  for (const int pause : members(Role::pause)) {
    experiments.push_back({"pausing", pause});
    for (const int wait : waits_or_closes) experiments.push_back({"pausing", pause, wait});
  }
  return experiments;
}

Offers expected_offers(const Candidates& candidates) {
  Offers offers;
  for (std::size_t number = 0; number < candidates.all.size(); ++number) {
    const Candidate& candidate = candidates.all[number];
    offers[static_cast<int>(number)] = {candidate.form, candidate.expected_result};
  }
  return offers;
}

Observations expected_observations(const Candidates& candidates, const Offers& offers,
                                   const Basics& basics) {
  const bool is_bounded = candidates.all[basics.making].sets_capacity;
  Observations observations;
  for (const Experiment& experiment : experiments_for(candidates, offers)) {
    const Role role =
        experiment.first == kNoCandidate ? Role::none : candidates.all[experiment.first].role;
    Facts facts = {{"threads", std::to_string(trial::kWidthWorkers)},
                   {"busy", std::to_string(trial::kWidthWorkers)},
                   {"queued", std::to_string(trial::kOverflowCapacity)},
                   {"overtaken", "1"},
                   {"returns", "1"},
                   {"gone", "1"},
                   {"when_idle", "1"},
                   {"when_busy", "0"},
                   {"blocks", role == Role::purge ? "0" : "1"},
                   {"runs", role == Role::purge ? "0" : "1"},
                   {"fate", role == Role::close ? "refused" : "ran"}};
    if (experiment.name == "overflow" && is_bounded) facts["fate"] = "blocked";
    if (experiment.name == "throwing") facts.clear();
    observations[experiment] = facts;
  }
  return observations;
}

}  // namespace poolcheck::cli
