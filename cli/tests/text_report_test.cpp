#include "poolcheck/cli/text_report.hpp"

#include <gmock/gmock.h>

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

stress::Step step_at(std::uint32_t number, stress::ThreadIndex thread, const std::string& text,
                     std::uint32_t line) {
  stress::Step step;
  step.number = number;
  step.thread = thread;
  step.text = text;
  step.stack = {{"Pool::work", "/src/pool.h", line}};
  return step;
}

stress::Finding lost_wake_up() {
  stress::Finding finding;
  finding.id = "no-hang-3fa2";
  finding.invariant = "no-hang";
  finding.sentence = "The destructor never returns.";
  finding.location = {"Pool::work", "/src/pool.h", 41};
  finding.first_schedule = 17;
  finding.operations = 1;
  finding.variant = "Bounded";
  finding.scenario = {"main: destroy"};
  finding.threads = {{"main", {}}, {"worker 1", {}}};
  finding.steps = {step_at(1, 1, "locks mutex 1", 40), step_at(2, 0, "notifies nobody", 60),
                   step_at(3, 1, "waits", 41)};
  finding.steps[2].preempts = true;
  finding.events = {{1, 0, "destroys the pool"}};
  finding.waits = {{1, "waits for a notify", {}, finding.steps[2].stack, 2}};
  finding.replay = "my out/no-hang-3fa2.json";
  return finding;
}

TEST(TextReport, AHangReadsLikeACompilerError) {
  EXPECT_EQ(finding_text(lost_wake_up()),
            R"(/src/pool.h:41: error: The destructor never returns. [no-hang]

  Scenario (1 operation on Bounded)
    main: destroy

  Interleaving (> preempts the thread before it; ! the bug shows here)
     step  where      main               worker 1
        1  pool.h:40  |                  locks mutex 1
                      destroys the pool
  !     2  pool.h:60  notifies nobody
  >     3  pool.h:41  |                  waits

  Who waits for what
    worker 1 waits for a notify
      at /src/pool.h:41 in Pool::work
      the notify came too early: main sent it at step 2 (/src/pool.h:60), before this wait began

  Found:  no-hang-3fa2, by the controlled engine in schedule 17
  Replay: poolcheck replay 'my out/no-hang-3fa2.json'

)");
}

TEST(TextReport, ALongInterleavingKeepsTheStepsThatExplainIt) {
  stress::Finding finding = lost_wake_up();
  for (std::uint32_t number = 4; number <= 10'000; ++number) {
    finding.steps.push_back(step_at(number, number % 200, "spins", 7));
  }
  const std::string text = finding_text(finding);
  EXPECT_LT(split_lines(text).size(), 80U);
  EXPECT_THAT(text, HasSubstr("notifies nobody"));
  EXPECT_THAT(text, HasSubstr("9,941 more steps"));
  EXPECT_THAT(text, HasSubstr("10000  pool.h:7   main        spins"));
}

TEST(TextReport, ASpinDoesNotCrowdOutWhatCameBeforeIt) {
  stress::Finding finding = lost_wake_up();
  for (std::uint32_t number = 4; number <= 1'000; ++number) {
    finding.steps.push_back(
        step_at(number, 1, number == 10 ? "takes the task" : "spins", 7 + number % 2));
  }
  EXPECT_THAT(finding_text(finding), HasSubstr("takes the task"));
}

TEST(TextReport, ARunOfOneStepIsOneRow) {
  stress::Finding finding = lost_wake_up();
  for (std::uint32_t number = 4; number <= 103; ++number) {
    finding.steps.push_back(step_at(number, 1, "yields", 7));
  }
  EXPECT_THAT(finding_text(finding), HasSubstr("yields (100 times)\n\n"));
}

TEST(TextReport, TheUsersTextCannotReachTheTerminal) {
  stress::Finding finding = lost_wake_up();
  finding.sentence = finding.output = finding.steps[0].text = finding.threads[1].name = "\033[2J";
  EXPECT_THAT(finding_text(finding), Not(HasSubstr("\033")));
}

TEST(TextReport, APassSaysWhatWasCovered) {
  stress::Report report;
  report.verdict = stress::Verdict::held;
  report.subject = "pool.cpp";
  report.seed = 7;
  report.coverage = {{{stress::Engine::controlled, 412'000, 900, 0, 1.94, ""}},
                     {{"no-hang", 412'000}, {"pause-holds", 0}},
                     {{"stall", 5'000}},
                     "sequentially consistent",
                     {"libfoo.so"}};
  EXPECT_EQ(report_text(report), R"(pool.cpp, seed 7
  controlled        412,000 schedules of 900 scenarios in 1.9 s
  faults            stall (5,000)
  memory model      sequentially consistent
  not instrumented  libfoo.so
  held              no-hang
  not exercised     pause-holds
held: no finding in 412,000 schedules
)");

  report.verdict = stress::Verdict::inconclusive;
  report.reason = "it calls epoll_wait";
  EXPECT_THAT(report_text(report), Not(HasSubstr("held")));
  EXPECT_THAT(report_text(report), EndsWith("inconclusive: it calls epoll_wait\n"));
}

}  // namespace
}  // namespace poolcheck::cli
