#pragma once

#include <functional>

#include "search/units.hpp"

namespace poolcheck::stress {

struct Exploration {
  std::optional<std::uint64_t> schedules;
  std::optional<Clock::time_point> deadline;
  unsigned jobs = 1;
  Shard shard;
  bool deterministic = false;

  // Must add the failure to the session's knowledge, or change its rules, so that the search gets
  // past it. `finder` still holds what it saw; the other workers are idle or dead. Returns whether
  // to go on.
  std::function<bool(const Failure&, WorkerProcess& finder, std::uint64_t schedule_number)>
      on_failure;
  std::function<bool()> on_tick;  // Returns whether to go on.
};

// Runs the units on parallel workers and adds what they covered to `tally`. Results are taken in
// the order of the units, and whatever was started after a failing unit is run again once that
// failure is known. So the outcome is that of one worker going through them in turn.
//
// Returns false if the deadline or a stop request came before the last unit. Throws EngineGaveUp.
bool explore(Session& session, const Units& units, const Exploration& exploration, Tally& tally);

}  // namespace poolcheck::stress
