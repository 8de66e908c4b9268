// A campaign is a numbered row of units, each a pure function of the seed and its number. So it is
// the same campaign however it is divided among workers and shards.
#pragma once

#include <optional>
#include <vector>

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

 private:
  Units(const Session& session, std::uint64_t seed);
  void choose(const Options& options, bool only_fixed);
  Unit generate(std::uint64_t number) const;

  const Session& session_;
  std::uint64_t seed_;
  faults::KindSet faults_;
  std::vector<std::uint32_t> variants_;
  std::vector<Unit> models_;  // If there are any, units are these in turn.
  std::optional<std::uint32_t> bound_;
  // Early units are short, so that a small budget still meets many scenarios.
  std::uint64_t early_size_ = 0;
  std::uint64_t late_size_ = 0;
};

}  // namespace poolcheck::stress
