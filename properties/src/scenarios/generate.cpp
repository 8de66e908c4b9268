#include "poolcheck/properties/generate.hpp"

#include <algorithm>
#include <vector>

#include "poolcheck/properties/legality.hpp"
#include "scenarios/draft.hpp"

namespace poolcheck::properties {
namespace {

constexpr std::size_t kContendedSubmits = 600;

// Puts a run of plain submits before each of the outline's own.
Scenario inflate(const Scenario& outline, bool with_waits) {
  const auto operations = outline.operations();
  const auto submits = std::count_if(operations.begin(), operations.end(),
                                     [](const Operation& each) { return is_submit(each.action); });
  Scenario scenario = outline;
  scenario.operation_count = 0;
  if (scenario.capacity == kRoomyCapacity) scenario.capacity = kMaxOperations;
  std::vector<OperationIndex> moved_to;
  for (Operation operation : operations) {
    for (std::size_t copy = 0; is_submit(operation.action) && copy < kContendedSubmits / submits;
         ++copy) {
      Operation filler{.client = operation.client, .pool = operation.pool};
      filler.argument = scenario.add(filler);
      filler.action = Action::await_end;
      // A client that now and then lets the pool catch up makes its workers sleep and wake.
      if (with_waits && copy % 4 == 3) scenario.add(filler);
    }
    if (names_a_submit(operation.action)) operation.argument = moved_to[operation.argument];
    moved_to.push_back(scenario.add(operation));
  }
  return scenario;
}

}  // namespace

Scenario scenario_number(const PoolDescription& pool, faults::KindSet allowed, std::uint64_t seed,
                         std::uint64_t number) {
  const bool is_fixed = number < fixed_scenario_count();
  if (is_fixed) {
    if (const auto scenario = fixed_scenario(pool, allowed, number)) return *scenario;
  }
  // Nearly every bug shows in a few operations, where each schedule is also quickest.
  const std::uint64_t longest = number % 8 == 7 ? 16 : 7;
  Draft draft(pool, allowed);
  fill_at_random(draft, {2, static_cast<int>(std::min(longest, 3 + number / 32)), 1},
                 is_fixed ? 0 : seed, number);
  return draft.scenario();
}

Scenario contended_scenario(const PoolDescription& pool, faults::KindSet allowed,
                            std::uint64_t seed, std::uint64_t number) {
  constexpr std::uint64_t kAttempts = 64;
  for (std::uint64_t attempt = 0; attempt < kAttempts; ++attempt) {
    Draft draft(pool, allowed);
    fill_at_random(draft, {8, 16, 4}, ~seed, number * kAttempts + attempt);
    const Scenario scenario = inflate(draft.scenario(), (number + attempt) % 2 == 1);
    if (scenario.operation_count > kContendedSubmits / 2 && !objection(pool, scenario)) {
      return scenario;
    }
  }
  Draft draft(pool, allowed);
  draft.set_size(2);
  draft.add({});
  return inflate(draft.scenario(), false);
}

faults::KindSet planned_faults(const Scenario& scenario) {
  using faults::Kind;
  faults::KindSet kinds;
  const faults::Plan& plan = scenario.faults;
  if (plan.stalled_worker != 0) kinds.insert(Kind::stall);
  if (plan.failed_thread != 0) kinds.insert(Kind::thread_create);
  if (plan.failed_allocation != 0) kinds.insert(Kind::alloc);
  if (plan.spurious_wakes) kinds.insert(Kind::spurious_wake);
  if (plan.early_timeouts) kinds.insert(Kind::timeout);
  for (const Operation& operation : scenario.operations()) {
    if (operation.throws || operation.copy_throws) kinds.insert(Kind::throws);
    if (operation.close_race != 0) kinds.insert(Kind::close_race);
  }
  return kinds;
}

}  // namespace poolcheck::properties
