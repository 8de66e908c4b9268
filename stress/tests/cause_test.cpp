#include "findings/cause.hpp"

#include <gtest/gtest.h>

#include "findings/kinship.hpp"
#include "findings/origin.hpp"
#include "findings/waits.hpp"

namespace poolcheck::stress {
namespace {

Finding race_between(const Frame& one, const Frame& other) {
  Finding finding;
  finding.invariant = "no-data-race";
  finding.culprit.emplace().stack = {one};
  finding.earlier.emplace().stack = {other};
  Symptoms symptoms;
  symptoms.violation.invariant = properties::Invariant::no_data_race;
  symptoms.outcome.ending = scheduler::Ending::data_race;
  finding.id = id_of_cause(finding, symptoms, {});
  finding.former_id = former_id_of(finding, symptoms, {});
  add_kinship(finding, symptoms, {});
  return finding;
}

TEST(Cause, AnIdDependsOnFunctionsAndNotOnLinesOrOrder) {
  const std::string id = race_between({"push", "a.hpp", 1}, {"pop", "a.hpp", 2}).id;
  EXPECT_EQ(race_between({"pop", "b.hpp", 20}, {"push", "b.hpp", 10}).id, id);
  EXPECT_NE(race_between({"push", "a.hpp", 1}, {"size", "a.hpp", 2}).id, id);
  // Baselines hold ids, so the way that they are made may not change.
  EXPECT_EQ(id, "no-data-race-462535aa");
  EXPECT_EQ(race_between({"push", "a.hpp", 1}, {"pop", "a.hpp", 2}).former_id, "no-data-race-4625");
}

TEST(Cause, RacesThatShareALineAreOneBug) {
  const Frame push{"push", "a.hpp", 1}, pop{"pop", "a.hpp", 2}, size{"size", "a.hpp", 3};
  Finding known = race_between(push, pop);
  EXPECT_FALSE(absorb(known, race_between(size, size)));
  EXPECT_TRUE(absorb(known, race_between(pop, size)));
  EXPECT_TRUE(absorb(known, race_between(size, size)));
}

std::string dropper_in(const std::vector<std::string>& functions) {
  CallStack stack;
  for (const std::string& function : functions) stack.push_back({function, "a.hpp", 1});
  const Frame* frame = frame_that_drops(stack);
  return frame != nullptr ? frame->function : "";
}

TEST(Cause, ATaskIsDroppedByWhoeverDestroysItsOutermostWrapper) {
  EXPECT_EQ(dropper_in({"Pool::post", "Adapter::submit"}), "Pool::post");
  EXPECT_EQ(dropper_in({"Job::erase", "Job::~Job", "Pool::post", "Adapter::submit"}), "Pool::post");
  EXPECT_EQ(dropper_in({"Job::erase", "Job::operator=", "Pool::work"}), "Pool::work");
  EXPECT_EQ(dropper_in({"Job::~Job", "Pool::stop", "Pool::~Pool"}), "Pool::stop");
  EXPECT_EQ(dropper_in({"Job::~Job", "Pool::~Pool", "Adapter::~Adapter"}), "");
}

std::vector<Step> steps_on_one_condition(std::vector<std::pair<ThreadIndex, const char*>> moves) {
  std::vector<Step> steps(moves.size());
  for (std::uint32_t index = 0; index < steps.size(); ++index) {
    steps[index].number = index + 1;
    std::tie(steps[index].thread, steps[index].operation) = moves[index];
    steps[index].object = "condition 1";
  }
  return steps;
}

TEST(EarlyNotify, IsCertainOnlyBetweenTheWaitersLockAndItsWait) {
  const auto lost = steps_on_one_condition({{1, "lock"}, {0, "notify_all"}, {1, "wait"}});
  EXPECT_EQ(notify_in_the_gap(lost, 1), &lost[1]);

  auto nested = steps_on_one_condition(
      {{1, "lock"}, {0, "notify_all"}, {1, "lock"}, {1, "unlock"}, {1, "wait"}});
  nested[2].object = nested[3].object = "mutex 2";
  EXPECT_EQ(notify_in_the_gap(nested, 1), &nested[1]);
  EXPECT_EQ(notify_in_the_gap(nested, 1, Gap::since_any_lock), nullptr);

  const auto earlier = steps_on_one_condition({{0, "notify_all"}, {1, "lock"}, {1, "wait"}});
  EXPECT_EQ(notify_in_the_gap(earlier, 1), nullptr);
  EXPECT_EQ(last_notify_before_wait(earlier, 1), &earlier[0]);

  const auto later = steps_on_one_condition({{1, "lock"}, {1, "wait"}, {0, "notify_one"}});
  EXPECT_EQ(last_notify_before_wait(later, 1), nullptr);
}

}  // namespace
}  // namespace poolcheck::stress
