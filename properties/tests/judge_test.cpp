// Each test has a history that breaks a promise, beside the nearest one that does not.
#include <gtest/gtest.h>

#include "story.hpp"

namespace poolcheck::properties {
namespace {

using Lines = std::vector<std::string>;
using scheduler::Ending;

// Expects the sentence if `broken`, and no violation otherwise.
void expect_verdict(const Lines& verdict, bool broken, const std::string& sentence) {
  EXPECT_EQ(verdict, broken ? Lines{sentence} : Lines{});
}

class Judge : public testing::TestWithParam<bool> {
 protected:
  void expect(const Story& story, const std::string& sentence, Ending ending = Ending::exited) {
    expect_verdict(story.verdict(ending), broken, sentence);
  }
  const bool broken = GetParam();
};
INSTANTIATE_TEST_SUITE_P(, Judge, testing::Bool(),
                         [](const auto& test) { return test.param ? "Broken" : "Kept"; });

TEST_P(Judge, BacklogRunsUnlessTheDestructorMayDropIt) {
  Story story({.destructor = broken ? Backlog::runs : Backlog::dropped});
  story.submit();
  story.finish();
  expect(story, "accepted-runs: Task 1 was accepted but never ran.");
  EXPECT_EQ(story.excuse().ends_with("Backlog::dropped"), broken);
}

TEST_P(Judge, DrainRunsTheBacklogWhateverTheDestructorDoes) {
  Story story({.destructor = Backlog::dropped});
  story.submit();
  story.call(broken ? Action::drain : Action::shutdown);
  story.finish();
  expect(story, "accepted-runs: Task 1 was accepted before the close but never ran.");
}

TEST_P(Judge, PurgeExcusesOnlyEarlierTasks) {
  Story story;
  if (broken) story.call(Action::purge);
  story.submit();
  if (!broken) story.call(Action::purge);
  story.finish();
  expect(story, "accepted-runs: Task 1 was accepted but never ran.");
}

TEST_P(Judge, TaskRunsOnce) {
  Story story;
  const TaskId task = story.run(story.submit());
  if (broken) story.start(task);
  expect(story, "runs-at-most-once: Task 1 ran twice.");
}

TEST_P(Judge, RefusedTaskDoesNotRun) {
  Story story({.when_full = WhenFull::rejects, .exact_capacity = false});
  const TaskId task = story.submit({}, Result::refused);
  if (broken) story.run(task);
  story.finish();
  expect(story, "refused-never-runs: Task 1 was refused, and ran all the same.");
}

TEST_P(Judge, SubmitAfterCloseIsRefusedAndIsNotAlsoLost) {
  Story story;
  story.call(Action::drain);
  story.submit({}, broken ? Result::ok : Result::resolved);
  story.finish();
  expect(story,
         "closed-refuses: Task 1 was submitted after drain() had returned, and was not refused.");
}

TEST_P(Judge, FutureOfDroppedTaskResolves) {
  Story story({.destructor = Backlog::dropped});
  const TaskId task = story.submit();
  story.destroy();
  story.event(EventKind::future_read, task, broken ? Result::pending : Result::other_error);
  expect(story, "future-resolves: The pool is gone, and task 1's future is still not ready.");
}

TEST_P(Judge, FutureHasItsOwnTasksValue) {
  Story story;
  const TaskId first = story.run(story.submit());
  const TaskId second = story.run(story.submit());
  story.event(EventKind::future_read, second, Result::ok, value_of(broken ? first : second));
  expect(story, "result-faithful: Task 2's future does not hold what the task returned or threw.");
}

TEST_P(Judge, ExceptionIsRethrownOnce) {
  Story story({.on_throw = OnThrow::rethrown});
  const TaskId task = story.run(story.submit({.throws = true}));
  story.event(EventKind::rethrown, task);
  if (broken) story.event(EventKind::rethrown, task);
  story.finish();
  expect(story, "result-faithful: Task 1's exception was rethrown more than once.");
}

TEST_P(Judge, TaskThatOutlivesThePoolHidesItsConsequences) {
  Story story;
  const TaskId task = story.start(story.submit());
  if (!broken) story.end(task);
  story.destroy();
  story.event(EventKind::threads_left, 0, Result::ok, broken ? 1 : 0);
  expect(story, "nothing-after-stopped: Task 1 was still running when the destructor returned.",
         broken ? Ending::use_after_free : Ending::exited);
}

TEST_P(Judge, TaskTakenBeforeACancelMayStartUntilAllIsQuiet) {
  Story story;
  const TaskId task = story.submit();
  story.begin({Action::cancel});
  if (broken) story.quiet();
  story.start(task);
  story.quiet();
  expect(story, "cancel-cancels: Task 1 was still queued at cancel(), and started.");
}

TEST_P(Judge, WaitCoversOnlyTasksOrderedBeforeIt) {
  Story story;
  story.start(story.submit({.client = static_cast<std::uint8_t>(broken ? 0 : 1)}));
  story.call(Action::wait_idle);
  expect(story, "idle-means-idle: wait_idle() returned while task 1 was still running.");
}

TEST_P(Judge, WaitSkipsAPausedBacklogOnlyIfClaimed) {
  Story story({.pause_keeps_backlog = !broken});
  story.call(Action::pause);
  const TaskId task = story.submit();
  story.call(Action::wait_idle_for);
  story.call(Action::resume);
  story.run(task);
  expect(story, "idle-means-idle: wait_idle_for(0 ms) returned while a pause held task 1 back.");
}

TEST_P(Judge, PauseHoldsLaterSubmits) {
  Story story;
  if (broken) story.call(Action::pause);
  const TaskId task = story.submit();
  if (!broken) story.call(Action::pause);
  story.start(task);
  expect(story, "pause-holds: Task 1 started while the pool was paused.");
}

TEST_P(Judge, NoMoreTasksRunThanWorkers) {
  Story story({}, broken ? 1 : 2);
  story.start(story.submit());
  story.start(story.submit());
  expect(story, "parallelism: 2 tasks ran at once in a pool of 1 worker.");
}

TEST_P(Judge, QueueIsNotFullOnceItsTaskHasStartedAndAllIsQuiet) {
  Story story({.when_full = WhenFull::rejects}, 1, 1);
  story.start(story.submit());
  if (broken) story.quiet();
  story.submit({}, Result::refused);
  expect(story,
         "capacity-respected: Task 2 was turned away although the queue, with room for 1, was not "
         "full.");
}

TEST_P(Judge, FreeWorkerMayHoldATaskBeyondTheCapacity) {
  Story story({.when_full = WhenFull::blocks}, broken ? 1 : 2, 1);
  const TaskId running = story.start(story.submit());
  const TaskId second = story.submit();
  const TaskId third = story.submit();
  story.end(running);
  story.run(second);
  story.run(third);
  expect(story,
         "capacity-respected: After submit(task 3), 2 tasks were waiting in a queue with room for "
         "1.");
}

TEST_P(Judge, TwoWorkersMayStartTasksOutOfOrder) {
  Story story({.fifo = true}, broken ? 1 : 2);
  const TaskId first = story.submit();
  story.run(story.submit());
  story.run(first);
  expect(story, "fifo-order: Task 1 started after the task of the later submit(task 2).");
}

TEST_P(Judge, TimedWaitLastsUntilItsDeadline) {
  Story story;
  story.returns(story.begin({.action = Action::wait_idle_for, .argument = 500}), Result::refused,
                broken ? 40 : 499'500);
  expect(story, "timeouts-honest: wait_idle_for(500 ms) gave up after 40 microseconds.");
}

TEST_P(Judge, CountersAreNotJudgedWhileAPollingWorkerHasWork) {
  Story story;
  story.submit();
  const OperationIndex rest = story.scenario.add({Action::rest});
  story.event(EventKind::at_rest, rest);
  std::uint8_t counter = 0;
  for (const int value : {1, 0, 0, 0, 0, 0, 0, 0, broken ? 0 : 1}) {
    story.event(EventKind::counter, rest, Result::ok, value, 0, counter++);
  }
  expect(story,
         "counters-exact: At rest the pool's 'dropped' counter is 0, where the history gives 1.");
}

TEST_P(Judge, ConstructorMayThrowOnlyAfterAFault) {
  Story story;
  if (!broken) story.event(EventKind::thread_refused);
  story.event(EventKind::construct_returned, 0, Result::other_error);
  story.event(EventKind::finished);
  expect(story, "no-crash: The constructor threw, although nothing had failed.");
}

TEST(Hang, BlockedSubmitterIsBlamedOnTheClose) {
  Story story({.when_full = WhenFull::blocks}, 1, 1);
  const TaskId slow = story.start(story.submit({.slow = true}));
  story.submit();
  const TaskId blocked = story.begin_submit({.client = 1});
  story.quiet();
  story.begin({Action::drain});
  story.event(EventKind::outlasts_call, slow, Result::ok, operation_of(blocked));
  EXPECT_EQ(story.judged(Ending::deadlock).slots[0].invariant, Invariant::close_wakes_submitters);
  story.event(EventKind::submit_returned, blocked, Result::refused);
  EXPECT_EQ(story.judged(Ending::deadlock).slots[0].invariant, Invariant::no_hang);
}

TEST(Hang, MeetingIsBlamedOnParallelismOnceATaskAttends) {
  Story story({}, 2);
  const TaskId first = story.submit({.body = Body::meets});
  story.submit({.body = Body::meets});
  EXPECT_EQ(story.judged(Ending::deadlock).slots[0].invariant, Invariant::no_hang);
  story.event(EventKind::awaits_meeting, story.start(first));
  EXPECT_EQ(
      story.verdict(Ending::deadlock),
      Lines{"parallelism: Only 1 of 2 tasks started, although the pool has a worker for each."});
}

TEST(Hang, ATaskThatIsOwedSomethingExplainsAnUnmetMeeting) {
  Story story({}, 2);
  const TaskId attending = story.submit({.body = Body::meets});
  story.submit({.body = Body::meets});
  const TaskId slow = story.submit();
  story.event(EventKind::awaits_meeting, story.start(attending));
  story.event(EventKind::awaits_stop, story.start(slow));
  EXPECT_EQ(story.judged(Ending::deadlock).slots[0].invariant, Invariant::stop_delivered);
}

TEST(Hang, SpinningAtRestIsNotQuiet) {
  Story story;
  story.begin({Action::rest});
  EXPECT_EQ(story.judged(Ending::livelock).slots[0].invariant, Invariant::idle_is_quiet);
}

TEST(Ending, LimitSaysNothingAgainstThePoolAndExercisesNoLiveness) {
  Story story;
  story.submit();
  const Judgement judgement = story.judged(Ending::limit);
  EXPECT_TRUE(judgement.violations().empty());
  EXPECT_FALSE(judgement.exercised.contains(Invariant::no_hang));
  EXPECT_FALSE(judgement.exercised.contains(Invariant::accepted_runs));
}

TEST(Ending, EventsAboutTasksThatDoNotExistAreIgnored) {
  Story story;
  for (int kind = 0; kind < static_cast<int>(EventKind::finished); ++kind) {
    if (static_cast<EventKind>(kind) == EventKind::empty_task_called) continue;
    story.event(static_cast<EventKind>(kind), 60'000, Result::ok, 60'000);
  }
  EXPECT_FALSE(story.judged(Ending::deadlock).exercised.contains(Invariant::runs_at_most_once));
}

TEST(Queue, ATaskThatItsWaiterRanMayKeepItsPlace) {
  for (const bool waiter_runs_it : {true, false}) {
    Story story({.when_full = WhenFull::rejects, .caller_helps = true}, 1, 1);
    const TaskId task = story.submit();
    const std::uint8_t runner = waiter_runs_it ? 0 : kNoClient;
    story.event(EventKind::task_started, task, Result::ok, 0, runner);
    story.event(EventKind::task_ended, task, Result::ok, 0, runner);
    story.quiet();
    story.submit({}, Result::refused);
    EXPECT_EQ(story.verdict().empty(), waiter_runs_it);
  }
}

}  // namespace
}  // namespace poolcheck::properties
