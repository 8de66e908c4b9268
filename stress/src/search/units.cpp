#include "search/units.hpp"

#include <algorithm>

#include "poolcheck/properties/generate.hpp"
#include "worker/hash.hpp"

namespace poolcheck::stress {
namespace {

constexpr std::uint64_t kEarlyUnits = 1024;
// On real threads, every so many scenarios is a long one in which the clients fight for the pool.
constexpr std::uint64_t kContendedEvery = 4;

// Strategies learn within a unit, so one that goes on for long gets further into a deep program.
std::uint64_t schedules_for_one_subject(Engine engine) {
  return engine == Engine::controlled ? 4096 : engine == Engine::tsan ? 64 : 4;
}

}  // namespace

Units::Units(const Session& session, faults::KindSet faults, std::uint64_t seed)
    : session_(session), faults_(faults), seed_(seed) {
  if (!session.is_pool()) {
    early_size_ = late_size_ = schedules_for_one_subject(session.engine());
  } else if (session.engine() == Engine::controlled) {
    early_size_ = 16;
    late_size_ = 64;
  } else {
    early_size_ = late_size_ = session.engine() == Engine::tsan ? 2 : 8;
  }
}

Units::Units(const Session& session, const Unit& model, std::uint64_t seed)
    : session_(session), seed_(seed), model_(model) {
  early_size_ = late_size_ = schedules_for_one_subject(session.engine());
}

std::uint64_t Units::schedules_before(std::uint64_t number) const {
  const std::uint64_t early = std::min(number, kEarlyUnits);
  return early * early_size_ + (number - early) * late_size_;
}

Unit Units::generate(std::uint64_t number) const {
  const std::uint64_t seed = mix(seed_, session_.engine(), number);
  if (model_) {
    Unit unit = *model_;
    unit.seed = seed;
    unit.rules.livelock_steps = std::max(unit.rules.livelock_steps, session_.rules.livelock_steps);
    return unit;
  }
  if (!session_.is_pool()) {
    Unit unit = session_.unit_for(nullptr, 0, seed);
    unit.rules.spurious_wakes = faults_.contains(faults::Kind::spurious_wake);
    unit.rules.early_timeouts = faults_.contains(faults::Kind::timeout);
    return unit;
  }
  const auto variant = static_cast<std::uint32_t>(number % session_.pools().size());
  const std::uint64_t turn = number / session_.pools().size();
  const properties::PoolDescription& pool = session_.pools()[variant];
  const bool is_native = session_.engine() == Engine::native;
  const properties::Scenario scenario =
      is_native && turn % kContendedEvery == kContendedEvery - 1
          ? properties::contended_scenario(pool, faults_, seed_, turn)
          : properties::scenario_number(pool, faults_, seed_,
                                        is_native ? turn - turn / kContendedEvery : turn);
  return session_.unit_for(&scenario, variant, seed);
}

std::optional<Unit> Units::unit(std::uint64_t number, std::optional<std::uint64_t> budget) const {
  const std::uint64_t first = schedules_before(number);
  const std::uint64_t end = std::min(schedules_before(number + 1), budget.value_or(UINT64_MAX));
  if (end <= first) return std::nullopt;
  Unit unit = generate(number);
  unit.schedules = static_cast<std::uint32_t>(end - first);
  unit.rounds = 1;
  // A fork costs more than a scenario does.
  if (session_.engine() == Engine::native && session_.is_pool()) {
    std::swap(unit.schedules, unit.rounds);
  }
  return unit;
}

}  // namespace poolcheck::stress
