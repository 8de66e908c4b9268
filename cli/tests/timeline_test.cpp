#include "pictures/timeline.hpp"

#include <gmock/gmock.h>

namespace poolcheck::cli {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

// Builds a schedule of the threads a, b and c by hand, and tells its timeline in words.
class TimelineTest : public testing::Test {
 protected:
  static constexpr stress::ThreadIndex kA = 0, kB = 1, kC = 2;

  TimelineTest() { finding_.threads = {{"a", {}}, {"b", {}}, {"c", {}}}; }

  stress::Step& add(stress::ThreadIndex thread, const std::string& operation,
                    const std::string& object = "", const std::string& result = "ok") {
    stress::Step& step = finding_.steps.emplace_back();
    step.number = next_number_++;
    step.thread = thread;
    step.operation = step.text = operation;
    step.object = object;
    step.result = result;
    step.stack = {{"f", "pool.hpp", step.number}};
    return step;
  }

  std::vector<std::string> spans() const {
    const Timeline timeline = timeline_of(finding_);
    std::vector<std::string> told;
    for (const Span& span : timeline.spans) {
      told.push_back(timeline.lanes[span.thread] + " " + span.text + " " +
                     std::to_string(span.begin) + "-" + std::to_string(span.end));
    }
    return told;
  }

  std::vector<std::string> arrows() const {
    std::vector<std::string> told;
    for (const Arrow& arrow : timeline_of(finding_).arrows) {
      told.push_back(std::string(name(arrow.kind)) + " " + std::to_string(arrow.from) + "-" +
                     std::to_string(arrow.to));
    }
    return told;
  }

  stress::Finding finding_;
  std::uint32_t next_number_ = 1;
};

TEST_F(TimelineTest, AWaitReleasesItsOwnMutexAndNotTheInnermost) {
  add(kA, "lock", "mutex 1");
  add(kA, "lock", "mutex 2");
  add(kA, "wait", "condition 1");
  add(kB, "notify_one", "condition 1");
  add(kA, "wake", "condition 1").cause = 4;
  add(kA, "lock", "mutex 1");
  EXPECT_THAT(spans(), UnorderedElementsAre("a holds mutex 1 0-3", "a holds mutex 2 1-6",
                                            "a waiting on condition 1 3-4", "a holds mutex 1 5-6"));
  EXPECT_THAT(arrows(), ElementsAre("wakes 3-4"));
}

TEST_F(TimelineTest, AFutexWaitKeepsTheLocks) {
  add(kA, "lock", "mutex 1");
  add(kA, "wait", "atomic 1");
  add(kB, "yield");
  EXPECT_THAT(spans(), UnorderedElementsAre("a holds mutex 1 0-3", "a waiting on atomic 1 2-3"));
}

TEST_F(TimelineTest, FailedAttemptsHoldNothingAndWaitForNothing) {
  add(kA, "try_lock", "mutex 1", "failed");
  add(kA, "wait", "atomic 1", "failed");
  add(kB, "unlock", "mutex 1");
  EXPECT_THAT(spans(), IsEmpty());
}

TEST_F(TimelineTest, ReadersShareAndARecursiveLockNests) {
  add(kA, "read_lock", "rwlock 1");
  add(kB, "lock", "mutex 1");
  add(kB, "lock", "mutex 1");
  add(kB, "unlock", "mutex 1");
  add(kB, "unlock", "mutex 1");
  EXPECT_THAT(spans(), UnorderedElementsAre("a shares rwlock 1 0-5", "b holds mutex 1 1-5",
                                            "b holds mutex 1 2-4"));
}

TEST_F(TimelineTest, AThreadWaitsOnlyForWhatWasNotThere) {
  add(kA, "lock", "mutex 1");
  add(kB, "start");
  add(kA, "unlock", "mutex 1");
  add(kB, "lock", "mutex 1");
  add(kB, "exit");
  add(kA, "join").other = kB;
  add(kC, "exit");
  add(kA, "lock", "mutex 2");
  add(kA, "join").other = kC;
  EXPECT_THAT(spans(), UnorderedElementsAre("a holds mutex 1 0-3", "b waiting for mutex 1 2-3",
                                            "b holds mutex 1 3-9", "a waiting for b 3-5",
                                            "a holds mutex 2 7-9"));
}

TEST_F(TimelineTest, ALongScheduleMayBeginInsideAHoldOrAWait) {
  next_number_ = 500;
  add(kA, "yield");
  add(kA, "unlock", "mutex 1");
  add(kB, "wake", "condition 1").cause = 499;
  EXPECT_THAT(spans(), UnorderedElementsAre("a holds mutex 1 0-2", "b waiting on condition 1 0-2"));
  EXPECT_THAT(arrows(), IsEmpty());
}

TEST_F(TimelineTest, TheLastPreemptionBeforeTheBugIsCritical) {
  add(kA, "load", "atomic 1");
  add(kB, "load", "atomic 1").preempts = true;
  add(kA, "store", "atomic 1").preempts = true;
  add(kB, "update", "atomic 1").preempts = true;
  finding_.events = {{3, kA, "task 1 starts", false, true}};
  const Timeline timeline = timeline_of(finding_);
  ASSERT_EQ(timeline.rows.size(), 8);
  EXPECT_EQ(timeline.rows[1].mark, Mark::preemption);
  EXPECT_EQ(timeline.rows[6].mark, Mark::preemption);
  const Row& critical = timeline.rows[3];
  EXPECT_EQ(critical.mark, Mark::critical);
  EXPECT_EQ(critical.thread, kB);
  EXPECT_EQ(critical.text, "preempted before it update");
  EXPECT_EQ(critical.stack, &finding_.steps[3].stack);
  EXPECT_EQ(timeline.focus, 5);
}

TEST_F(TimelineTest, AStaleLoadPointsAtWhatItReadAndWhatItMissed) {
  add(kA, "store", "atomic 1");
  add(kA, "update", "atomic 1");
  add(kC, "update", "atomic 1", "failed");
  add(kA, "store", "atomic 2");
  add(kB, "load", "atomic 1", "stale").cause = 1;
  EXPECT_THAT(arrows(), UnorderedElementsAre("read 0-4", "missed 1-4"));
}

TEST_F(TimelineTest, AFindingWithoutStepsStillShowsItsAccesses) {
  finding_.events = {{7, kA, "task 1 starts", false, false}};
  finding_.earlier = {"writes", kA, 0, {}};
  finding_.culprit = {"reads", kB, 0, {}};
  EXPECT_THAT(arrows(), ElementsAre("conflict 1-2"));
}

}  // namespace
}  // namespace poolcheck::cli
