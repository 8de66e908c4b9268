#include "poolcheck/properties/breeder.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "scenarios/behaviour.hpp"
#include "scenarios/mutate.hpp"

namespace poolcheck::properties {

Outline::Outline(const Scenario& scenario)
    : size{scenario.workers, scenario.second_pool_workers, scenario.extra_workers,
           scenario.capacity, scenario.keep_alive_ms},
      faults(scenario.faults),
      operations(scenario.operations().begin(), scenario.operations().end()) {}

bool Breeder::consider(const Scenario& scenario, std::span<const scheduler::Footprint> steps,
                       std::uint64_t first_heir) {
  if (considered_ == UINT16_MAX) return false;
  ++considered_;
  sightings_.resize(kBehaviourCount);
  bool is_kept = false;
  for (const Behaviour behaviour : behaviours_of(steps)) {
    Sightings& seen = sightings_[behaviour];
    seen.scenarios += std::exchange(seen.latest, considered_) == considered_ ? 0 : 1;
    if (scenario.operation_count >= seen.length) continue;
    seen.shortest = static_cast<std::uint16_t>(kept_.size());
    seen.length = scenario.operation_count;
    is_kept = true;
  }
  if (is_kept) kept_.emplace_back(scenario);
  if (considered_ >= next_ranking_) rank(first_heir);
  return is_kept;
}

// A scenario is as good as the rarest behaviour of which it is the shortest example.
void Breeder::rank(std::uint64_t first_heir) {
  if (kept_.empty()) return;
  next_ranking_ = considered_ + 16 + considered_ / 32;  // It takes longer as there is more to rank.
  constexpr std::uint64_t kOddsOfUnique = std::uint64_t{1} << 40U;
  std::vector<std::uint64_t> odds(kept_.size());
  for (const Sightings& seen : sightings_) {
    if (seen.scenarios == 0) continue;
    std::uint64_t& best = odds[seen.shortest];
    best = std::max(best, kOddsOfUnique / seen.scenarios / seen.scenarios);
  }
  std::partial_sum(odds.begin(), odds.end(), odds.begin());
  rankings_.push_back({first_heir, std::move(odds)});
}

std::optional<Scenario> Breeder::mutant(std::uint64_t number) const {
  const auto too_late = std::ranges::upper_bound(rankings_, number, {}, &Ranking::first_heir);
  if (too_late == rankings_.begin()) return std::nullopt;
  const std::vector<std::uint64_t>& totals = std::prev(too_late)->running_total;
  Dice dice(seed_, number);
  const auto draw = [&]() -> const Outline& {
    return kept_[std::ranges::upper_bound(totals, dice.below(totals.back())) - totals.begin()];
  };
  const Outline& parent = draw();
  const Outline& donor = draw();
  Draft draft(pool_, allowed_);
  fill_by_mutation(draft, parent, donor, dice);
  return draft.scenario();
}

}  // namespace poolcheck::properties
