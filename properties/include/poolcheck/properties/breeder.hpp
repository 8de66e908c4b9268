// Keeps the scenarios that made a pool do something new, and mutates them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::properties {

// A scenario in a form that is small enough to keep by the thousand.
struct Outline {
  explicit Outline(const Scenario& scenario);

  struct Size {
    std::uint16_t workers, second_pool_workers, extra_workers, capacity, keep_alive_ms;
  } size;
  faults::Plan faults;
  std::vector<Operation> operations;
};

class Breeder {
 public:
  Breeder(const PoolDescription& pool, faults::KindSet allowed, std::uint64_t seed)
      : pool_(pool), allowed_(allowed), seed_(seed) {}

  // Keeps the scenario if these steps of one of its schedules show a behaviour that no scenario has
  // shown, or only longer ones. Returns whether it did. The call changes no mutant whose number is
  // below `first_heir`, which must not fall from one call to the next. Only the first 65,535 calls
  // count.
  bool consider(const Scenario& scenario, std::span<const scheduler::Footprint> steps,
                std::uint64_t first_heir);

  // A legal scenario, or nothing if none has been kept for that number to descend from.
  std::optional<Scenario> mutant(std::uint64_t number) const;

 private:
  // Of one behaviour.
  struct Sightings {
    std::uint16_t scenarios = 0;        // That showed it.
    std::uint16_t latest = 0;           // Of those, in the order of consideration, from 1.
    std::uint16_t shortest = 0;         // Of those, in `kept_`.
    std::uint16_t length = UINT16_MAX;  // Of that one.
  };
  // The odds of each kept scenario to be a parent, as they stood at one time.
  struct Ranking {
    std::uint64_t first_heir;
    std::vector<std::uint64_t> running_total;
  };
  void rank(std::uint64_t first_heir);

  PoolDescription pool_;
  faults::KindSet allowed_;
  std::uint64_t seed_;
  std::vector<Sightings> sightings_;
  std::vector<Outline> kept_;
  std::vector<Ranking> rankings_;
  std::uint16_t considered_ = 0;
  std::uint32_t next_ranking_ = 0;
};

}  // namespace poolcheck::properties
