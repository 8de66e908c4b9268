// A campaign is a numbered row of units. Each is a function of the seed, its number and the tracks
// of units well before it. So it is the same campaign however it is divided among workers and
// shards. A round is one unit that is no mutant, and the mutants that follow it.
#pragma once

#include <optional>
#include <vector>

#include "poolcheck/properties/breeder.hpp"
#include "search/session.hpp"

namespace poolcheck::stress {

class Units {
 public:
  // Generated scenarios for a pool, or the whole program, as far as the options allow them.
  // Throws InputError for an unknown variant or scenario.
  static Units chosen_by(const Session& session, const Options& options);
  // The same scenario and faults as `model`, again and again.
  static Units repeating(const Session& session, const Unit& model, std::uint64_t seed);
  // One unit for each fixed scenario, or for the program, to be searched to its end.
  static Units exhausting(const Session& session, const Options& options, std::uint32_t bound);

  // Of an exhaustive search.
  std::size_t count() const { return models_.size(); }

  // How many schedules the units before this one have.
  std::uint64_t schedules_before(std::uint64_t number) const;

  // Cut short, or nothing, where it would go past `budget` schedules. In an exhaustive search, each
  // unit has the whole budget.
  std::optional<Unit> unit(std::uint64_t number, std::optional<std::uint64_t> budget) const;

  // The shard's first unit that is not before `from`. Shards take rounds in turn, whole.
  std::uint64_t first_of(Shard shard, std::uint64_t from) const;

  // The first unit, not before `from`, on whose track a unit within the budget may depend.
  std::optional<std::uint64_t> first_studied(std::uint64_t from,
                                             std::optional<std::uint64_t> budget) const;
  // The first unit that cannot be made until learn() has had that one's track.
  std::uint64_t first_heir(std::uint64_t number) const;
  // In the order of the units' numbers, and once for each.
  void learn(std::uint64_t number, const Unit& unit, std::span<const scheduler::Footprint> track);

 private:
  struct Position {
    std::uint64_t round;
    std::uint64_t mutant;  // Within the round, from 1.
  };
  Position position_of(std::uint64_t number) const;
  std::uint64_t opening() const;  // How many rounds come before the first with mutants.

  Units(const Session& session, std::uint64_t seed);
  void choose(const Options& options, bool only_fixed);
  properties::Scenario scenario_for(std::uint64_t number, std::uint32_t variant) const;
  Unit generate(std::uint64_t number) const;

  const Session& session_;
  std::uint64_t seed_;
  faults::KindSet faults_;
  std::vector<std::uint32_t> variants_;
  std::vector<Unit> models_;                   // If there are any, units are these in turn.
  std::vector<properties::Breeder> breeders_;  // One for each pool, or none at all.
  std::optional<std::uint32_t> bound_;
  // Early units are short, so that a small budget still meets many scenarios.
  std::uint64_t early_size_ = 0;
  std::uint64_t late_size_ = 0;
};

}  // namespace poolcheck::stress
