#include "findings/reorder.hpp"

#include <gmock/gmock.h>

#include <cctype>

namespace poolcheck::stress {
namespace {

// A letter is a thread's step, in upper case if it preempts. A digit is a choice of store.
Decisions schedule_of(std::string_view letters) {
  Decisions decisions;
  for (const char letter : letters) {
    const bool is_choice = std::isdigit(letter) != 0;
    decisions.push_back(
        {static_cast<std::uint32_t>(is_choice ? letter - '0' : std::tolower(letter)),
         is_choice ? scheduler::ChoiceKind::store : scheduler::ChoiceKind::thread,
         scheduler::OperationKind::load, std::isupper(letter) != 0});
  }
  return decisions;
}

std::vector<std::string> proposals_for(std::string_view letters) {
  const Reorderings reorderings(schedule_of(letters));
  std::vector<std::string> proposals(reorderings.size());
  for (std::size_t index = 0; index < proposals.size(); ++index) {
    for (const scheduler::Decision& decision : reorderings[index]) {
      const bool is_choice = decision.kind == scheduler::ChoiceKind::store;
      proposals[index] += static_cast<char>(decision.value + (is_choice ? '0' : 0));
    }
  }
  return proposals;
}

TEST(Reorderings, UndoAPreemptionInEitherDirection) {
  EXPECT_THAT(proposals_for("aaBba"), testing::IsSupersetOf({"", "aa", "aaabb", "bbaaa"}));
}

TEST(Reorderings, GatherManyPreemptionsAtOnce) {
  EXPECT_THAT(proposals_for("aBABAB"), testing::Contains("aaabbb"));
}

TEST(Reorderings, LetTwoThreadsSwapRoles) {
  EXPECT_THAT(proposals_for("aBbAaabb"), testing::Contains("aaabbbba"));
}

TEST(Reorderings, KeepAChoiceWithItsStepOrMakeItUneventful) {
  EXPECT_THAT(proposals_for("a1Ba2"), testing::IsSupersetOf({"a1a2b", "a0ba0", "a0ba2", "a1ba0"}));
}

TEST(IdleAccesses, AreLeftOutAndTheNextKeepsItsPlace) {
  const auto access = [](std::int32_t accesses_before) {
    const scheduler::AccessPosition position{0, scheduler::kAccessesPerTurn - accesses_before};
    return scheduler::Decision{position.value(), scheduler::ChoiceKind::access,
                               scheduler::OperationKind::access};
  };
  const Decisions steps = schedule_of("aB");
  const auto schedule = [&](std::int32_t first, std::int32_t second) {
    return Decisions{steps[0], access(first), steps[0], access(second), steps[1]};
  };
  EXPECT_EQ(without_idle_accesses(schedule(3, 5)), (Decisions{steps[0], access(9), steps[1]}));
  EXPECT_EQ(without_idle_accesses(schedule(600, 600)),
            schedule(600, 600));  // No turn is that long.
}

TEST(Complexity, FewerSurprisesBeatFewerSteps) {
  EXPECT_LT(complexity_of(schedule_of("aabbccaa")), complexity_of(schedule_of("aB")));
  EXPECT_LT(complexity_of(schedule_of("aa0b")), complexity_of(schedule_of("a1")));
}

}  // namespace
}  // namespace poolcheck::stress
