#include "search/retry.hpp"

#include <fmt/core.h>

#include "poolcheck/properties/generate.hpp"
#include "poolcheck/properties/legality.hpp"

namespace poolcheck::stress {

Target any_failure_of(properties::Invariant invariant) {
  Target target{.active = true, .invariant = invariant, .allowed = {}};
  target.allowed.bits = UINT32_MAX;
  return target;
}

RecordedUnit recorded_unit(const Session& session, const Recording& recording) {
  Unit unit;
  unit.rules = recording.rules;
  unit.rules.memory_checks = unit.rules.memory_checks && session.rules.memory_checks;
  unit.rules.race_checks = unit.rules.race_checks && session.rules.race_checks;
  if (!recording.scenario) return {unit, ""};

  unit.scenario = *recording.scenario;
  const std::vector<properties::PoolDescription>& pools = session.pools();
  while (unit.variant < pools.size() && pools[unit.variant].variant != unit.scenario.variant) {
    ++unit.variant;
  }
  if (pools.size() == 1) unit.variant = 0;  // Its adapter may have been renamed.
  if (unit.variant == pools.size()) {
    return {std::nullopt, fmt::format("the code no longer registers the pool '{}'",
                                      unit.scenario.variant.data())};
  }
  unit.scenario.variant = pools[unit.variant].variant;
  if (const auto objection = properties::objection(pools[unit.variant], unit.scenario)) {
    return {std::nullopt,
            fmt::format("the adapter does not allow the recorded scenario: {}", *objection)};
  }
  return {unit, ""};
}

Retry retry(Campaign& campaign, Session& session, const Recording& recording,
            const std::filesystem::path& file, const Unit& unit, std::uint64_t schedules) {
  Retry result;
  if (session.engine() != Engine::native) {
    Trial trial{.units = {&unit, 1},
                .target = any_failure_of(recording.invariant),
                .follow = scheduler::Follow::exact,
                .guide = recording.decisions,
                .races_to_skip = recording.races_to_skip,
                .explain = true};
    // The schedule may break the invariant in several ways, of which one was recorded.
    for (;; ++trial.target.rank) {
      const std::optional<Failure> same = session.try_once(trial);
      const WorkerProcess& worker = session.worker(0);
      result.decisions_followed = worker.channel().response.symptoms.outcome.decisions_followed;
      if (!same) break;
      if (!campaign.is_recorded(session, *same, worker, recording)) continue;
      if (!outlasts_patience(session, *same)) break;
      campaign.accept(session, *same, worker, recording, file);
      result.recurred_exactly = true;
      return result;
    }

    trial.target.rank = 0;
    trial.explain = false;
    // After an edit, the races that were passed over need not come in the same number.
    if (recording.invariant != properties::Invariant::no_data_race)
      trial.races_to_skip = UINT32_MAX;
    for (const scheduler::Follow follow : {scheduler::Follow::prefix, scheduler::Follow::loose}) {
      trial.follow = follow;
      const std::optional<Failure> similar = session.try_once(trial);
      if (!similar) continue;
      campaign.count_run_of(session.worker(0));
      campaign.investigate(session, *similar, session.worker(0), 1);
      break;
    }
  }
  campaign.search(session, Units::repeating(session, unit, campaign.report().seed), schedules, {});
  return result;
}

}  // namespace poolcheck::stress
