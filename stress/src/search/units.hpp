// A campaign is a numbered row of units, each a pure function of the seed and its number. So it is
// the same campaign however it is divided among workers and shards.
#pragma once

#include <optional>

#include "search/session.hpp"

namespace poolcheck::stress {

class Units {
 public:
  // Generated scenarios for a pool; the whole program otherwise.
  Units(const Session& session, faults::KindSet faults, std::uint64_t seed);
  // The same scenario and faults as `model`, again and again.
  Units(const Session& session, const Unit& model, std::uint64_t seed);

  // How many schedules the units before this one have.
  std::uint64_t schedules_before(std::uint64_t number) const;

  // Cut short, or nothing, where it would go past `budget` schedules.
  std::optional<Unit> unit(std::uint64_t number, std::optional<std::uint64_t> budget) const;

 private:
  Unit generate(std::uint64_t number) const;

  const Session& session_;
  faults::KindSet faults_;
  std::uint64_t seed_;
  std::optional<Unit> model_;
  // Early units are short, so that a small budget still meets many scenarios.
  std::uint64_t early_size_ = 0;
  std::uint64_t late_size_ = 0;
};

}  // namespace poolcheck::stress
