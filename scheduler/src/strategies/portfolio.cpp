// The default search: each strategy finds bugs that the others miss, so they take turns.
#include <array>

#include "strategies/profile.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {
namespace {

Strategy& strategy_of(StrategyKind kind) {
  switch (kind) {
    case StrategyKind::pct: return pct_strategy();
    case StrategyKind::random: return random_strategy();
    case StrategyKind::places: return places_strategy();
    case StrategyKind::delay: return delay_strategy();
    case StrategyKind::surw: return surw_strategy();
    case StrategyKind::rff: return rff_strategy();
    case StrategyKind::exhaustive:
    case StrategyKind::enumeration: return exhaustive_strategy();
    default: return pos_strategy();
  }
}

StrategyKind turn_of(const Plan& plan) {
  const std::uint64_t index = plan.index;
  using enum StrategyKind;
  // Delays find most in their first round.
  if (index % 2 == 1 && has_undelayed_places()) return delay;
  // The first needs no profile of an earlier schedule. The length is odd, so that every strategy
  // gets even turns too.
  static constexpr std::array kRota = {pos, delay, places, pos, pct,    places, rff, pct, pos,
                                       rff, surw,  delay,  pct, places, random, pos, surw};
  // A change of strategy upsets the processor's predictions, so later rounds have longer turns.
  const bool is_late = plan.follows_long_batches || index >= 20 * kRota.size();
  const int shift = is_late ? 6 : index >= 4 * kRota.size() ? 4 : 0;
  return kRota[(index >> shift) % kRota.size()];
}

}  // namespace

Strategy& begin_strategy(const Plan& plan) {
  if (plan.index == 0) {
    profile.forget();
    delay_strategy().forget();
    rff_strategy().forget();
  }
  profile.begin(plan.index);
  Strategy& strategy =
      strategy_of(plan.strategy == StrategyKind::portfolio ? turn_of(plan) : plan.strategy);
  strategy.start(plan);
  return strategy;
}

void end_strategy(Strategy& strategy) {
  strategy.end();
  profile.end();
}

}  // namespace poolcheck::scheduler
