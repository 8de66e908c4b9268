#include "findings/shrinker.hpp"

#include <algorithm>

#include "poolcheck/properties/generate.hpp"
#include "worker/hash.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

struct Effort {
  std::int64_t steps;
  std::int64_t schedules;
  std::uint32_t quick_look;  // Schedules for each smaller scenario, at first
  std::uint32_t close_look;  // and when that no longer finds any.
  std::int64_t reorderings;
};
constexpr Effort kFiberEffort{6'000'000, 100'000, 48, 768, 600};
constexpr Effort kThreadEffort{200'000, 1'500, 8, 32, 200};

}  // namespace

Target target_for(const Symptoms& symptoms, Likeness likeness) {
  const bool has_place =
      symptoms.violation.symptom == properties::Symptom::ending && !is_hang(symptoms.outcome);
  return {true,
          symptoms.violation.invariant,
          has_place,
          symptoms.outcome.signature,
          symptoms.outcome.race_site,
          symptoms.traits,
          likeness == Likeness::cause && !symptoms.violation.particulars.incomplete,
          symptoms.particulars};
}

Shrinker::Shrinker(Session& session, Failure failure, Likeness likeness,
                   std::optional<Clock::time_point> deadline)
    : session_(session), likeness_(likeness), deadline_(deadline) {
  adopt(std::move(failure));
}

void Shrinker::adopt(Failure failure) {
  smallest_ = std::move(failure);
  forms_.push_back(smallest_.symptoms);
}

bool Shrinker::may_go_on() const {
  return steps_left_ > 0 && schedules_left_ > 0 && !session_.stop_requested() &&
         !(deadline_ && Clock::now() > *deadline_) &&
         (likeness_ == Likeness::symptom || !session_.knowledge.has(smallest_.symptoms));
}

void Shrinker::shrink() {
  const Effort& effort = session_.engine() == Engine::controlled ? kFiberEffort : kThreadEffort;
  steps_left_ = effort.steps;
  schedules_left_ = effort.schedules;
  while (session_.is_pool() &&
         (shrink_scenario(effort.quick_look) || shrink_scenario(effort.close_look))) {
  }
  steps_left_ = effort.steps / 2;
  schedules_left_ = effort.reorderings;
  restart_near_the_end();
  shrink_schedule();
}

std::optional<Failure> Shrinker::attempt(Trial trial) {
  trial.target = target_for(smallest_.symptoms, likeness_);
  trial.follow = trial.follow.value_or(scheduler::Follow::loose);
  trial.step_budget = static_cast<std::uint64_t>(steps_left_);
  WorkerProcess& worker = session_.worker(0);
  std::optional<Failure> found = session_.run(worker, trial);
  Tally spent = worker.channel().response.finished;
  spent += worker.channel().response.in_progress;
  steps_left_ -= static_cast<std::int64_t>(spent.steps);
  schedules_left_ -= std::max<std::int64_t>(static_cast<std::int64_t>(spent.schedules), 1);
  if (worker.was_killed_by_supervisor()) schedules_left_ = 0;  // It would take as long again.
  return found;
}

bool Shrinker::shrink_scenario(std::uint32_t schedules_each) {
  constexpr std::size_t kCandidatesAtOnce = 8;
  if (!may_go_on()) return false;
  const Unit& current = smallest_.unit;
  const std::vector<properties::Scenario> candidates =
      properties::smaller_scenarios(session_.pools()[current.variant], current.scenario);
  std::vector<Unit> units;
  for (std::size_t index = 0; index < candidates.size() && may_go_on(); ++index) {
    Unit& unit = units.emplace_back(current);
    unit.scenario = candidates[index];
    unit.rules = properties::rules_for(unit.scenario, current.rules);
    unit.seed = mix(current.seed, index, schedules_each);
    unit.schedules = schedules_each;
    if (units.size() < kCandidatesAtOnce && index + 1 < candidates.size()) continue;
    if (auto found = attempt({.units = units, .guide = smallest_.decisions})) {
      adopt(std::move(*found));
      return true;
    }
    units.clear();
  }
  return false;
}

// Undoing an early preemption shifts all that follows, and so loses a failure that comes late in a
// long schedule. This instead runs calmly until near the end, and searches from there.
void Shrinker::restart_near_the_end() {
  constexpr std::size_t kManySurprises = 16, kShortestEnd = 16;
  constexpr std::uint32_t kSchedulesForEachEnd = 24;
  const Complexity complexity = complexity_of(smallest_.decisions);
  if (complexity.surprises < kManySurprises || !may_go_on()) return;
  Unit unit = smallest_.unit;
  unit.schedules = 1;
  if (auto found = attempt({.units = {&unit, 1}, .keep_decisions = true}))
    return adopt(std::move(*found));
  const Channel& channel = session_.worker(0).channel();
  const Decisions calm(channel.taken.begin(),
                       channel.taken.begin() + channel.response.decision_count);

  unit.schedules = kSchedulesForEachEnd;
  for (std::size_t end = kShortestEnd; end <= 16 * kShortestEnd && end < calm.size() && may_go_on();
       end *= 4) {
    std::optional<Failure> found = attempt({.units = {&unit, 1},
                                            .follow = scheduler::Follow::prefix,
                                            .guide = std::span(calm).first(calm.size() - end),
                                            .guided = unit.schedules});
    if (found && complexity_of(found->decisions) < complexity) return adopt(std::move(*found));
  }
}

bool Shrinker::adopt_if_simpler(const Decisions& proposal) {
  Unit unit = smallest_.unit;
  unit.schedules = 1;
  std::optional<Failure> found = attempt({.units = {&unit, 1}, .guide = proposal});
  if (!found || !(complexity_of(found->decisions) < complexity_of(smallest_.decisions)))
    return false;
  adopt(std::move(*found));
  return true;
}

void Shrinker::drop_idle_accesses() {
  const Decisions proposal = without_idle_accesses(smallest_.decisions);
  if (proposal.size() < smallest_.decisions.size() && may_go_on()) adopt_if_simpler(proposal);
}

void Shrinker::shrink_schedule() {
  // Ids must stay those that baselines hold. A broken promise's may name the function of a call's
  // last step, and a lost wake-up's depends on whether the notify follows the waiter's lock.
  const bool may_drop = smallest_.symptoms.violation.symptom == properties::Symptom::ending;
  const bool drops_early = may_drop && !is_hang(smallest_.symptoms.outcome);
  if (drops_early) drop_idle_accesses();
  for (bool improved = true; improved;) {
    improved = false;
    Reorderings proposals(smallest_.decisions);
    for (std::size_t index = 0; index < proposals.size() && may_go_on(); ++index) {
      if (!adopt_if_simpler(drops_early ? without_idle_accesses(proposals[index])
                                        : proposals[index]))
        continue;
      proposals = Reorderings(smallest_.decisions);
      improved = true;
    }
  }
  if (may_drop) drop_idle_accesses();
}

}  // namespace poolcheck::stress
