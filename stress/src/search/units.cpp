#include "search/units.hpp"

#include <algorithm>

#include "poolcheck/properties/generate.hpp"
#include "search/selection.hpp"
#include "worker/hash.hpp"

namespace poolcheck::stress {
namespace {

constexpr std::uint64_t kLongUnit = 4096;
constexpr std::uint64_t kEarlyRounds = 1024;
// On real threads, every so many scenarios is a long one in which the clients fight for the pool.
constexpr std::uint64_t kContendedEvery = 4;

// For each pool, the rounds that have no mutants yet.
constexpr std::uint64_t kOpeningRounds = 128;
// Mutants run longer than random scenarios. Many that get few schedules find more than the reverse.
constexpr std::uint64_t kMutantsInARound = 4;
constexpr std::uint64_t kSchedulesOfAMutant = 2;

// Every shard has to run a schedule of each unit that is studied. So after the first ones, only a
// block in each period is.
constexpr std::uint64_t kUnitsAllStudied = 8192;
constexpr std::uint64_t kStudyBlock = 64;
constexpr std::uint64_t kStudyPeriod = 1024;
constexpr std::uint64_t kEndOfStudy = 512 * kStudyPeriod;

}  // namespace

// Strategies learn within a unit, so one that goes on for long gets further into a deep program.
Units::Units(const Session& session, std::uint64_t seed) : session_(session), seed_(seed) {
  const Engine engine = session.engine();
  early_size_ = late_size_ = engine == Engine::controlled ? kLongUnit
                             : engine == Engine::tsan     ? 16
                                                          : 4;
}

Units Units::chosen_by(const Session& session, const Options& options) {
  Units units(session, options.seed);
  units.choose(options, !options.scenarios.empty());
  if (!session.is_pool()) return units;
  if (session.engine() != Engine::controlled) {
    units.early_size_ = units.late_size_ = session.engine() == Engine::tsan ? 2 : 8;
    return units;
  }
  units.early_size_ = 16;
  units.late_size_ = 64;
  if (!units.models_.empty()) return units;
  for (const properties::PoolDescription& pool : session.pools())
    units.breeders_.emplace_back(pool, units.faults_, options.seed);
  return units;
}

Units Units::repeating(const Session& session, const Unit& model, std::uint64_t seed) {
  Units units(session, seed);
  units.models_ = {model};
  return units;
}

Units Units::exhausting(const Session& session, const Options& options, std::uint32_t bound) {
  Units units(session, options.seed);
  units.choose(options, true);
  units.bound_ = bound;
  return units;
}

void Units::choose(const Options& options, bool only_fixed) {
  faults_ = selected_faults(session_.is_pool() ? SubjectKind::pool : SubjectKind::program, options);
  if (!session_.is_pool()) {
    if (!options.variants.empty() || !options.scenarios.empty()) {
      throw InputError("a whole program has no variants or scenarios to choose from");
    }
    scheduler::Rules& rules = models_.emplace_back(session_.unit_for(nullptr, 0)).rules;
    rules.spurious_wakes = faults_.contains(faults::Kind::spurious_wake);
    rules.early_timeouts = faults_.contains(faults::Kind::timeout);
    return;
  }
  variants_ = selected_variants(session_.pools(), options);
  if (!only_fixed) return;
  for (const std::uint64_t number : selected_fixed_scenarios(options)) {
    for (const std::uint32_t variant : variants_) {
      const auto scenario = properties::fixed_scenario(session_.pools()[variant], faults_, number);
      if (scenario) models_.push_back(session_.unit_for(&*scenario, variant));
    }
  }
  if (models_.empty()) throw InputError("the adapter and the faults allow none of those scenarios");
}

std::uint64_t Units::opening() const {
  return breeders_.empty() ? UINT64_MAX : kOpeningRounds * variants_.size();
}

Units::Position Units::position_of(std::uint64_t number) const {
  if (number < opening()) return {number, 0};
  const std::uint64_t since = number - opening();
  return {opening() + since / (1 + kMutantsInARound), since % (1 + kMutantsInARound)};
}

std::uint64_t Units::schedules_before(std::uint64_t number) const {
  if (bound_) return 0;
  const Position position = position_of(number);
  const std::uint64_t rounds = position.round + (position.mutant == 0 ? 0 : 1);
  const std::uint64_t early = std::min(rounds, kEarlyRounds);
  return early * early_size_ + (rounds - early) * late_size_ +
         (number - rounds) * kSchedulesOfAMutant;
}

std::uint64_t Units::first_of(Shard shard, std::uint64_t from) const {
  const std::uint64_t now = position_of(from).round;
  const std::uint64_t round =
      now + (shard.index - 1 + shard.count - now % shard.count) % shard.count;
  if (round == now) return from;
  return round < opening() ? round : round + (round - opening()) * kMutantsInARound;
}

// The gap is how many units the workers can run at once.
std::uint64_t Units::first_heir(std::uint64_t number) const {
  return std::max(opening(), number + std::max<std::uint64_t>(64, number / 8));
}

std::optional<std::uint64_t> Units::first_studied(std::uint64_t from,
                                                  std::optional<std::uint64_t> budget) const {
  if (breeders_.empty()) return std::nullopt;
  const bool is_studied = from < opening() + kUnitsAllStudied || from % kStudyPeriod < kStudyBlock;
  const std::uint64_t number = is_studied ? from : (from / kStudyPeriod + 1) * kStudyPeriod;
  if (number >= kEndOfStudy || schedules_before(first_heir(number)) >= budget.value_or(UINT64_MAX))
    return std::nullopt;
  return number;
}

void Units::learn(std::uint64_t number, const Unit& unit,
                  std::span<const scheduler::Footprint> track) {
  breeders_[unit.variant].consider(unit.scenario, track, first_heir(number));
}

properties::Scenario Units::scenario_for(std::uint64_t number, std::uint32_t variant) const {
  const properties::PoolDescription& pool = session_.pools()[variant];
  const Position position = position_of(number);
  std::uint64_t turn = position.round / variants_.size();
  if (position.mutant != 0) {
    if (const auto mutant = breeders_[variant].mutant(number)) return *mutant;
    turn = ~number;  // A random scenario that the row will never reach.
  } else if (session_.engine() == Engine::native) {
    if (turn % kContendedEvery == kContendedEvery - 1)
      return properties::contended_scenario(pool, faults_, seed_, turn);
    turn -= turn / kContendedEvery;
  }
  return properties::scenario_number(pool, faults_, seed_, turn);
}

Unit Units::generate(std::uint64_t number) const {
  if (!models_.empty()) return models_[number % models_.size()];
  const std::uint32_t variant = variants_[position_of(number).round % variants_.size()];
  const properties::Scenario scenario = scenario_for(number, variant);
  return session_.unit_for(&scenario, variant);
}

std::optional<Unit> Units::unit(std::uint64_t number, std::optional<std::uint64_t> budget) const {
  const std::uint64_t first = schedules_before(number);
  const std::uint64_t natural_end = bound_ ? UINT32_MAX : schedules_before(number + 1);
  const std::uint64_t end = std::min(natural_end, budget.value_or(UINT64_MAX));
  if (end <= first || (bound_ && number >= models_.size())) return std::nullopt;

  Unit unit = generate(number);
  unit.seed = mix(seed_, session_.engine(), number);
  // Half the units that repeat a recording keep its random numbers, on which the bug may depend.
  if (unit.rules.program_seed == 0 || number % 2 == 1) unit.rules.program_seed = mix(unit.seed);
  unit.rules.livelock_steps = std::max(unit.rules.livelock_steps, session_.rules.livelock_steps);
  unit.exhaustive = bound_.has_value();
  unit.bound = bound_.value_or(0);
  unit.schedules = static_cast<std::uint32_t>(end - first);
  unit.rounds = 1;
  unit.follows_long_units = number != 0 && natural_end - first == kLongUnit;
  unit.leaves_track = first_studied(number, budget) == number;
  // A fork costs more than a scenario does.
  if (session_.engine() == Engine::native && session_.is_pool())
    std::swap(unit.schedules, unit.rounds);
  return unit;
}

}  // namespace poolcheck::stress
