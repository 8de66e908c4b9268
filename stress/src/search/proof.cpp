#include "search/proof.hpp"

#include <fmt/core.h>

namespace poolcheck::stress {
namespace {

std::string claim(std::uint32_t bound, const Session& session, std::size_t scenarios) {
  const std::string scope = !session.is_pool() ? ""
                            : scenarios == 1   ? " of the fixed scenario"
                                               : fmt::format(" of {} fixed scenarios", scenarios);
  // No thread is preempted at a plain access, which only a race could tell.
  return fmt::format("no violation in any schedule{} up to {} preemption{}{}", scope, bound,
                     bound == 1 ? "" : "s",
                     session.rules.race_checks ? "" : ", unless through a data race");
}

}  // namespace

Options for_proof(Options options) {
  if (options.engine.value_or(Engine::controlled) != Engine::controlled) {
    throw InputError("only the controlled engine can search exhaustively");
  }
  if (options.shard.count > 1) throw InputError("an exhaustive search cannot be split into shards");
  if (options.exhaustive_bound > scheduler::kMaxBound) {
    throw InputError(
        fmt::format("the bound on preemptions may be at most {}", scheduler::kMaxBound));
  }
  options.engine = Engine::controlled;
  return options;
}

void prove(Campaign& campaign, Session& session, const Options& options) {
  std::string shown;
  for (std::uint32_t bound = 0; bound <= options.exhaustive_bound && !campaign.is_settled();
       ++bound) {
    const Units units = Units::exhausting(session, options, bound);
    const std::uint64_t exhausted_before = campaign.tally().exhausted_units;
    campaign.search(session, units, options.schedules, {});
    if (campaign.tally().exhausted_units - exhausted_before < units.count()) {
      if (campaign.stop_requested()) return;
      const char* budget = options.time ? "time" : "schedules";
      return campaign.object(fmt::format("it ran out of {} at a bound of {}{}", budget, bound,
                                         shown.empty() ? "" : "; there is " + shown));
    }
    // A schedule ends at its failure, so nothing is known of what would have followed.
    if (session.knowledge.keys.empty()) shown = claim(bound, session, units.count());
  }
  if (!session.knowledge.keys.empty() || shown.empty()) return;
  campaign.note("The search was exhaustive: " + shown + '.');
  if (campaign.tally().fair_schedules > 0) {
    campaign.note("Long spins were scheduled fairly, not exhaustively.");
  }
}

}  // namespace poolcheck::stress
