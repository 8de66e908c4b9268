// Proposes simpler scenarios, and keeps the legal ones.
#include <algorithm>
#include <array>
#include <vector>

#include "order.hpp"
#include "poolcheck/properties/generate.hpp"
#include "poolcheck/properties/legality.hpp"
#include "scenarios/draft.hpp"

namespace poolcheck::properties {
namespace {

// Also removes what makes no sense without the operations that `doomed(index)` picks.
template <class Doomed>
void remove_operations(Scenario& scenario, Doomed doomed) {
  const std::vector<Operation> before(scenario.operations().begin(), scenario.operations().end());
  std::vector<OperationIndex> moved_to(before.size(), kNoOperation);
  std::array<bool, kMaxPools> paused{};
  scenario.operation_count = 0;
  std::fill_n(scenario.slots.begin(), before.size(), Operation{});
  for (std::size_t index = 0; index < before.size(); ++index) {
    Operation operation = before[index];
    if (doomed(index)) continue;
    if (names_a_submit(operation.action)) {
      operation.argument = moved_to[operation.argument];
      if (operation.argument == kNoOperation) continue;
    }
    if (operation.action == Action::pause || operation.action == Action::resume) {
      if (paused[operation.pool] == (operation.action == Action::pause)) continue;
      paused[operation.pool] = !paused[operation.pool];
    }
    moved_to[index] = scenario.add(operation);
  }
}

// Numbers the clients in order of appearance, and drops close races that have lost their close.
void tidy(Scenario& scenario) {
  std::array<std::uint8_t, kMaxClients> renamed{};
  std::uint8_t clients = 0;
  for (Operation& operation : scenario.operations()) {
    if (operation.client != 0 && renamed[operation.client] == 0)
      renamed[operation.client] = ++clients;
    operation.client = renamed[operation.client];
  }
  const Order order(scenario);
  for (std::size_t index = 0; index < scenario.operation_count; ++index) {
    if (scenario.slots[index].close_race == 0) continue;
    const OperationIndex close = racing_close(scenario, index);
    if (close == kNoOperation || !order.concurrent(index, close)) {
      scenario.slots[index].close_race = 0;
    }
  }
}

class Proposals {
 public:
  Proposals(const PoolDescription& pool, const Scenario& scenario)
      : pool_(pool), original_(scenario) {
    propose_fewer_operations();
    propose_fewer_clients();
    propose_fewer_faults();
    if (scenario.operation_count <= kRoomyCapacity) propose_plainer_operations();
    propose_smaller_pools();
  }

  std::vector<Scenario> take() { return std::move(kept_); }

 private:
  template <class Change>
  void propose(Change change) {
    Scenario candidate = original_;
    change(candidate);
    if (candidate == original_) return;
    tidy(candidate);
    if (objection(pool_, candidate)) return;
    if (std::find(kept_.begin(), kept_.end(), candidate) == kept_.end()) kept_.push_back(candidate);
  }

  template <class Doomed>
  void propose_without(Doomed doomed) {
    propose([&](Scenario& scenario) { remove_operations(scenario, doomed); });
  }

  void propose_fewer_operations() {
    const std::size_t count = original_.operation_count;
    const auto without_runs_of = [&](std::size_t length) {
      for (std::size_t from = 0; from < count; from += length) {
        propose_without([&](std::size_t index) { return index - from < length; });
      }
    };
    without_runs_of(count);
    for (const std::uint8_t pool : {0, 1}) {
      propose_without([&](std::size_t index) { return original_.slots[index].pool == pool; });
    }
    for (std::uint8_t client = 1; client < kMaxClients; ++client) {
      propose_without([&](std::size_t index) { return original_.slots[index].client == client; });
    }
    // A long scenario gets to single operations once it has become short.
    for (std::size_t length = count / 2; length > count / 64; length /= 2) without_runs_of(length);
  }

  void propose_fewer_clients() {
    for (std::uint8_t client = 1; client < kMaxClients; ++client) {
      propose([&](Scenario& scenario) {
        for (Operation& operation : scenario.operations()) {
          if (operation.client == client) operation.client = 0;
        }
      });
    }
    const auto operations = original_.operations();
    if (std::none_of(operations.begin(), operations.end(), uses_second_pool)) return;
    propose([](Scenario& scenario) {
      scenario.workers = scenario.second_pool_workers;
      for (Operation& operation : scenario.operations()) {
        operation.pool = 0;
        if (operation.body == Body::submits_across) operation.body = Body::submits_child;
      }
    });
  }

  void propose_fewer_faults() {
    propose([](Scenario& scenario) { scenario.faults = {}; });
    propose([](Scenario& scenario) { scenario.faults.spurious_wakes = false; });
    propose([](Scenario& scenario) { scenario.faults.early_timeouts = false; });
    propose([](Scenario& scenario) { scenario.faults.failed_thread = 0; });
    propose([](Scenario& scenario) { scenario.faults.failed_allocation = 0; });
    propose([](Scenario& scenario) {
      scenario.faults.stalled_worker = scenario.faults.stall_before = 0;
    });
  }

  void propose_plainer_operations() {
    for (std::size_t index = 0; index < original_.operation_count; ++index) {
      if (!is_submit(original_.slots[index].action)) continue;
      const auto simplify = [&](auto change) {
        propose([&](Scenario& scenario) { change(scenario.slots[index]); });
      };
      simplify([](Operation& submit) { submit.close_race = 0; });
      simplify([](Operation& submit) { submit.throws = false; });
      simplify([](Operation& submit) { submit.copy_throws = false; });
      simplify([](Operation& submit) { submit.body = Body::plain; });
      simplify([](Operation& submit) { submit.slow = false; });
      simplify([](Operation& submit) { submit.action = Action::submit, submit.argument = 0; });
    }
  }

  void propose_smaller_pools() {
    const auto lower = [](std::uint16_t& value, int floor) { value -= value > floor ? 1 : 0; };
    propose([&](Scenario& scenario) { lower(scenario.workers, 1); });
    // With one worker fewer, the same creation is no longer the one that fails.
    propose([&](Scenario& scenario) {
      lower(scenario.workers, 1);
      lower(scenario.faults.failed_thread, 1);
    });
    propose([&](Scenario& scenario) { lower(scenario.second_pool_workers, 1); });
    propose([&](Scenario& scenario) { lower(scenario.extra_workers, 0); });
    if (original_.capacity < kRoomyCapacity) {
      propose([&](Scenario& scenario) { lower(scenario.capacity, 1); });
    }
  }

  const PoolDescription& pool_;
  const Scenario& original_;
  std::vector<Scenario> kept_;
};

}  // namespace

std::vector<Scenario> smaller_scenarios(const PoolDescription& pool, const Scenario& scenario) {
  return Proposals(pool, scenario).take();
}

}  // namespace poolcheck::properties
