// Generating, reviewing, shrinking, saving and describing scenarios.
#include <gtest/gtest.h>

#include <map>
#include <random>
#include <set>
#include <stdexcept>

#include "poolcheck/properties/breeder.hpp"
#include "poolcheck/properties/generate.hpp"
#include "poolcheck/properties/legality.hpp"
#include "poolcheck/properties/scenario_json.hpp"
#include "poolcheck/properties/words.hpp"

namespace poolcheck::properties {
namespace {

faults::KindSet every_fault() {
  faults::KindSet kinds = faults::kCheckDefaults;
  kinds.insert(faults::Kind::alloc);
  return kinds;
}

PoolDescription pool_with_every_member(Contract contract = {}) {
  PoolDescription pool{{"pool"}, contract, {}};
  pool.members.bits = ~0U;
  return pool;
}

PoolDescription arbitrary_pool(std::uint32_t seed) {
  std::mt19937 random(seed);
  Contract contract{static_cast<Backlog>(random() % 2), static_cast<WhenFull>(random() % 6),
                    static_cast<OnThrow>(random() % 4), static_cast<AfterClose>(random() % 4),
                    static_cast<Threads>(random() % 3)};
  for (bool* flag :
       {&contract.submit_from_task, &contract.concurrent_submit, &contract.concurrent_wait,
        &contract.multiple_pools, &contract.work_conserving, &contract.exact_capacity,
        &contract.elastic, &contract.caller_helps, &contract.pause_keeps_backlog,
        &contract.concurrent_close, &contract.nested_wait, &contract.destroy_from_task,
        &contract.reentrant_captures}) {
    *flag = random() % 3 != 0;
  }
  PoolDescription pool = pool_with_every_member(contract);
  pool.members.bits = random();
  return pool;
}

Scenario scenario_of(std::initializer_list<Operation> operations, std::uint16_t capacity = 64) {
  Scenario scenario;
  scenario.capacity = capacity;
  for (const Operation& operation : operations) scenario.add(operation);
  return scenario;
}

TEST(Generate, EveryScenarioIsLegalAndSurvivesBeingSaved) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    const PoolDescription pool = arbitrary_pool(seed);
    for (std::uint64_t number = 0; number < 400; number += number < 32 ? 1 : 9) {
      const Scenario scenario = scenario_number(pool, every_fault(), seed, number);
      const std::string json = scenario_to_json(scenario);
      ASSERT_EQ(objection(pool, scenario), std::nullopt) << json;
      ASSERT_TRUE(scenario_from_json(json) == scenario) << json;
    }
  }
}

TEST(Generate, ContendedScenariosAreLongAndLegal) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    const PoolDescription pool = arbitrary_pool(seed);
    const Scenario scenario = contended_scenario(pool, every_fault(), 1, seed);
    EXPECT_EQ(objection(pool, scenario), std::nullopt) << seed;
    EXPECT_GT(scenario.operation_count, 300);
  }
}

TEST(Generate, ReachesEveryActionBodyAndFault) {
  const PoolDescription pool = pool_with_every_member({.when_full = WhenFull::rejects,
                                                       .nested_wait = true,
                                                       .destroy_from_task = true,
                                                       .reentrant_captures = true});
  std::set<Action> actions;
  std::set<Body> bodies;
  faults::KindSet kinds;
  for (std::uint64_t number = fixed_scenario_count(); number < 2000; ++number) {
    const Scenario scenario = scenario_number(pool, every_fault(), 1, number);
    kinds |= planned_faults(scenario);
    for (const Operation& operation : scenario.operations()) {
      actions.insert(operation.action);
      bodies.insert(operation.body);
    }
  }
  EXPECT_EQ(actions.size(), static_cast<std::size_t>(Action::destroy) + 1);
  EXPECT_EQ(bodies.size(), static_cast<std::size_t>(Body::destroys_pool) + 1);
  EXPECT_TRUE(kinds == every_fault());
}

TEST(Generate, PlansNoFaultThatIsNotAllowed) {
  for (std::uint64_t number = 0; number < 300; ++number) {
    EXPECT_TRUE(planned_faults(scenario_number(pool_with_every_member(), {}, 1, number)).empty());
  }
}

TEST(Generate, DependsOnSeedAndNumberAlone) {
  const auto make = [](std::uint64_t seed) {
    return scenario_number(pool_with_every_member(), every_fault(), seed, 999);
  };
  EXPECT_TRUE(make(1) == make(1));
  EXPECT_FALSE(make(1) == make(2));
}

TEST(Generate, StartsWithTheShutdownDrill) {
  const PoolDescription pool = pool_with_every_member({.when_full = WhenFull::blocks});
  const std::vector<std::string> expected{
      "main: construct the pool with 1 worker and room for 1 task",
      "main: submit(task 1, stop token), which is slow",
      "main: let the other threads run until they block",
      "main: submit(task 2)",
      "client 1: submit(task 3)",
      "main: let the other threads run until they block",
      "main: cancel()",
      "main: submit(task 4)",
      "main: join the clients",
      "main: destroy the pool",
      "main: construct the second pool with 1 worker and room for 1 task",
      "main: second.submit(task 5), which is slow",
      "main: second.submit(task 6)",
      "main: second.drain()",
      "main: second.submit(task 7)",
      "main: destroy the second pool"};
  EXPECT_EQ(scenario_lines(pool, scenario_number(pool, {}, 7, 0)), expected);
}

TEST(Shrink, EveryPathIsLegalAndEnds) {
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    const PoolDescription pool = arbitrary_pool(seed);
    Scenario scenario = scenario_number(pool, every_fault(), seed, 1007);
    for (int steps = 0;; ++steps) {
      ASSERT_LT(steps, 200);
      const std::vector<Scenario> smaller = smaller_scenarios(pool, scenario);
      if (smaller.empty()) break;
      for (const Scenario& each : smaller) ASSERT_EQ(objection(pool, each), std::nullopt);
      scenario = smaller.back();
    }
    EXPECT_EQ(scenario.operation_count, 0);
    EXPECT_EQ(scenario.workers, 1);
  }
}

using Steps = std::vector<scheduler::Footprint>;

TEST(Breeder, KeepsWhatIsNewOrShorter) {
  Breeder breeder(pool_with_every_member(), {}, 1);
  const auto keeps = [&](const Steps& steps, const Scenario& scenario = scenario_of({{}, {}})) {
    return breeder.consider(scenario, steps, 0);
  };
  const Steps in_turn{{1, 0}, {2, 0}, {3, 1}, {4, 1}};
  EXPECT_FALSE(keeps({}));
  EXPECT_TRUE(keeps(in_turn));
  EXPECT_FALSE(keeps(in_turn));
  EXPECT_FALSE(keeps({{1, 5}, {2, 5}, {3, 0}, {4, 0}})) << "other threads";
  EXPECT_TRUE(keeps({{1, 0}, {3, 1}, {2, 0}, {4, 1}})) << "interleaved";
  EXPECT_TRUE(keeps({{2, 0}, {1, 0}})) << "another path";
  EXPECT_TRUE(keeps({{2, 0}, {1, 0}, {2, 0}})) << "one more time";
  EXPECT_TRUE(keeps(in_turn, scenario_of({{}}))) << "shorter";
}

TEST(Breeder, LaterScenariosChangeNoEarlierMutant) {
  const PoolDescription pool = pool_with_every_member();
  Breeder breeder(pool, every_fault(), 1);
  std::vector<std::optional<Scenario>> mutants;
  for (std::uint16_t number = 0; number < 100; ++number) {
    mutants.push_back(breeder.mutant(number));
    breeder.consider(scenario_number(pool, every_fault(), 1, number), Steps{{number, 0}},
                     number + 10);
  }
  for (std::uint16_t number = 0; number < 100; ++number) {
    EXPECT_EQ(mutants[number].has_value(), number >= 10);
    EXPECT_TRUE(breeder.mutant(number) == mutants[number]) << number;
  }
}

TEST(Breeder, PrefersTheScenarioWithTheRareBehaviour) {
  Breeder breeder(pool_with_every_member(), {}, 1);
  breeder.consider(scenario_of({{Action::purge}}), Steps{{1, 0}}, 0);
  for (int count = 0; count < 40; ++count)
    breeder.consider(scenario_of({{Action::wait_idle}}), Steps{{2, 0}}, 0);
  std::map<Action, int> calls;
  for (std::uint64_t number = 0; number < 100; ++number) {
    const Scenario mutant = breeder.mutant(number).value();
    for (const Operation& operation : mutant.operations()) ++calls[operation.action];
  }
  EXPECT_GT(calls[Action::purge], 50 + 10 * calls[Action::wait_idle]);
}

TEST(Breeder, MutantsOfMutantsStayLegalShortAndVaried) {
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    const PoolDescription pool = arbitrary_pool(seed);
    const faults::KindSet allowed = seed % 4 == 0 ? faults::KindSet{} : every_fault();
    Breeder breeder(pool, allowed, seed);
    std::set<std::string> distinct;
    for (std::uint16_t number = 0; number < 300; ++number) {
      const Scenario scenario = number < 60 ? scenario_number(pool, allowed, seed, number)
                                            : breeder.mutant(number).value();
      const std::string json = scenario_to_json(scenario);
      ASSERT_EQ(objection(pool, scenario), std::nullopt) << json;
      ASSERT_TRUE(allowed.includes(planned_faults(scenario))) << json;
      ASSERT_TRUE(scenario_from_json(json) == scenario) << json;
      ASSERT_LE(scenario.operation_count, 32);
      breeder.consider(scenario, Steps{{number, 0}}, number + 1);
      distinct.insert(json);
    }
    EXPECT_GT(distinct.size(), 200U) << seed;
  }
}

struct Ruling {
  const char* name;
  Contract forbids, allows;
  Scenario scenario;
};

TEST(Legality, FollowsTheContract) {
  const Operation parent{.body = Body::submits_child};
  const Operation await{.action = Action::await_end};
  const Operation meets{.body = Body::meets};
  const Contract blocks{.when_full = WhenFull::blocks};
  const Contract rejects{.when_full = WhenFull::rejects};
  const Contract undefined{.after_close = AfterClose::undefined};
  for (const Ruling& ruling : std::vector<Ruling>{
           {"child in a full queue", blocks, rejects, scenario_of({parent}, 1)},
           {"child during destruction", undefined, {}, scenario_of({parent})},
           {"submit after close", undefined, {}, scenario_of({{Action::drain}, {}})},
           {"full and paused", blocks, rejects, scenario_of({{Action::pause}, {}, {}}, 1)},
           {"await what may be dropped",
            {.when_full = WhenFull::drops_oldest},
            rejects,
            scenario_of({{}, {}, await}, 1)},
           {"two producers", {.concurrent_submit = false}, {}, scenario_of({{.client = 1}, {}})},
           {"two waiters",
            {.concurrent_wait = false},
            {},
            scenario_of({{Action::wait_idle, 1}, {Action::wait_idle}})},
           {"two closers",
            {},
            {.concurrent_close = true},
            scenario_of({{Action::drain, 1}, {Action::drain}})},
           {"uncollected throw",
            {.on_throw = OnThrow::rethrown},
            {},
            scenario_of({{.throws = true}})},
           {"meeting", {.work_conserving = false}, {}, scenario_of({meets})},
           {"second pool", {.multiple_pools = false}, {}, scenario_of({{.pool = 1}})},
       }) {
    EXPECT_TRUE(objection(pool_with_every_member(ruling.forbids), ruling.scenario)) << ruling.name;
    EXPECT_FALSE(objection(pool_with_every_member(ruling.allows), ruling.scenario)) << ruling.name;
  }
}

TEST(Legality, WaitOnAPausedPoolNeedsSomeoneElseToResume) {
  const auto objects_to_wait_by = [](std::uint8_t client) {
    return objection(pool_with_every_member(),
                     scenario_of({{Action::pause}, {Action::wait_idle, client}, {Action::resume}}));
  };
  EXPECT_TRUE(objects_to_wait_by(0));
  EXPECT_FALSE(objects_to_wait_by(1));
}

TEST(Legality, PauseMayWaitForRunningTasksSoItDoesNotRaceWithAMeeting) {
  const auto objects_to_pause_by = [](std::uint8_t client) {
    return objection(
        pool_with_every_member(),
        scenario_of({{Action::pause, client}, {Action::resume, client}, {.body = Body::meets}}));
  };
  EXPECT_TRUE(objects_to_pause_by(1));
  EXPECT_FALSE(objects_to_pause_by(0));
}

std::string saved_with(const std::string& operations) {
  return R"({"capacity":64,"faults":{"failed_thread":2},"keep_alive_ms":1,"operations":[)" +
         operations + R"(],"second_pool_workers":1,"variant":"","workers":1})";
}

TEST(ScenarioJson, KeepsItsFormat) {
  Scenario scenario = scenario_of({{.action = Action::submit_for, .slow = true, .argument = 2}});
  scenario.faults.failed_thread = 2;
  EXPECT_EQ(scenario_to_json(scenario),
            saved_with(R"({"action":"submit_for","milliseconds":2,"slow":true})"));
}

TEST(ScenarioJson, NamesTheDamage) {
  for (const auto& [operations, cause] : std::vector<std::pair<std::string, std::string>>{
           {"{", "not a JSON object"},
           {"7", "no \"action\""},
           {R"({"action":"dance"})", "\"action\" is not one"},
           {R"({"action":"submit","client":-1})", "whole number"},
           {R"({"action":"submit","client":8})", "more than 8 clients"},
           {R"({"action":"submit","slow":1})", "true or false"},
           {R"({"action":"submit","colour":1})", "unknown field \"colour\""},
           {R"({"action":"get","of_operation":5})", "does not precede"},
           {R"({"action":"submit","close_race":1})", "needs a later close"},
       }) {
    try {
      scenario_from_json(saved_with(operations));
      ADD_FAILURE() << operations;
    } catch (const std::invalid_argument& error) {
      EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
    }
  }
}

TEST(Invariants, AreFoundByName) {
  for (const InvariantInfo& each : invariants()) {
    EXPECT_EQ(invariant_named(each.name), each.invariant);
    EXPECT_EQ(&info(each.invariant), &each);
  }
  EXPECT_EQ(invariant_named("no_hang"), std::nullopt);
}

}  // namespace
}  // namespace poolcheck::properties
