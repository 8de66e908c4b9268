#include <gmock/gmock.h>

#include <random>

#include "complaint.hpp"
#include "files/replay_file.hpp"
#include "poolcheck/properties/generate.hpp"
#include "poolcheck/properties/legality.hpp"
#include "poolcheck/properties/words.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::stress {
namespace {

using testing::HasSubstr;

Recording sample_recording() {
  Recording recording;
  recording.header = {"no-hang-1234", Engine::controlled, SubjectKind::pool, "pool.hpp",
                      {"--flag"},     "/checkout/build",  R"({"a":[1]})"};
  recording.invariant = properties::Invariant::no_hang;
  recording.checked = {properties::Invariant::no_hang, properties::Invariant::no_crash};
  recording.scenario = properties::scenario_number({}, faults::kCheckDefaults, 1, 0);
  recording.rules.program_seed = UINT64_MAX;
  recording.decisions = {{7, scheduler::ChoiceKind::thread, scheduler::OperationKind::lock, true},
                         {1, scheduler::ChoiceKind::store, scheduler::OperationKind::load, false}};
  return recording;
}

Report sample_report() {
  Report report;
  report.verdict = Verdict::violated;
  report.coverage.engines.push_back({Engine::native, 1, 2, 3, 0.5, "why"});
  report.coverage.invariants = {{"no-hang", 3}, {"fifo-order", 0}};
  Finding& finding = report.findings.emplace_back();
  finding.id = "no-hang-1234";
  finding.location = Frame{"work", "/src/pool.hpp", 41};
  finding.threads = {{"main", {}}};
  finding.steps.emplace_back().stack = {*finding.location};
  finding.waits.emplace_back().awaited = 0;
  finding.events.emplace_back();
  finding.culprit.emplace();
  return report;
}

std::string replaced(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

TEST(ReplayFile, ComesBackAsItWasWrittenInAnotherCheckout) {
  const Recording written = sample_recording();
  const Recording read = decode_recording(encode_recording(written, "/checkout/out"), "/moved/out");
  EXPECT_EQ(read.header.directory, "/moved/build");
  EXPECT_EQ(read.header.recipe, written.header.recipe);
  EXPECT_EQ(read.header.arguments, written.header.arguments);
  EXPECT_EQ(read.checked, written.checked);
  EXPECT_EQ(read.rules.program_seed, written.rules.program_seed);
  EXPECT_TRUE(read.scenario == written.scenario);
  EXPECT_TRUE(read.decisions == written.decisions);
}

TEST(ReplayFile, KeepsNamesThatAreNotUtf8) {
  Recording written = sample_recording();
  written.header.directory = "/caf\xe9/\u00e9";
  for (int byte = 1; byte < 256; ++byte) written.header.arguments[0] += static_cast<char>(byte);
  const Recording read = decode_recording(encode_recording(written, "/out"), "/out");
  EXPECT_EQ(read.header.directory, written.header.directory);
  EXPECT_EQ(read.header.arguments, written.header.arguments);
}

TEST(ReplayFile, SurvivesAnEditorOnAnotherSystem) {
  const std::string clean = encode_recording(sample_recording(), "/");
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : clean) saved += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(encode_recording(decode_recording(saved, "/"), "/"), clean);
}

TEST(ReplayFile, DamageIsNamed) {
  const std::string good = encode_recording(sample_recording(), "/");
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {good.substr(0, good.size() / 2), "not valid JSON"},
      {std::string(100'000, '['), "nests deeper"},
      {"[]", "must be a JSON object"},
      {to_json(sample_report()), "it is a report"},
      {replaced(good, "\"format\": 1", "\"format\": 2"), "has format 2"},
      {replaced(good, "\"engine\"", "\"motor\""), "\"engine\" is missing"},
      {replaced(good, "\"races_to_skip\": 0", "\"races_to_skip\": -1"), "races_to_skip"},
      {replaced(good, "thread 7 lock", "thread 7 knock"), "decisions[0]"},
      {replaced(good, "\"submit\"", "\"admit\""), "scenario"},
  };
  for (const auto& damaged : cases) {
    EXPECT_THAT(complaint([&] { decode_recording(damaged.first, "/"); }),
                HasSubstr(damaged.second));
  }
}

TEST(ReportFile, ComesBackAsItWasWritten) {
  const ScratchFile file(to_json(sample_report()));
  EXPECT_EQ(to_json(read_report(file.path())), read_file(file.path()));
  EXPECT_THAT(read_file(file.path()), HasSubstr(R"("location": "pool.hpp:41")"));
}

TEST(ReportFile, InvalidUtf8BecomesAReplacementCharacter) {
  Report report = sample_report();
  report.findings[0].output = "a\xff\x1b";
  const ScratchFile file(to_json(report));
  EXPECT_EQ(read_report(file.path()).findings[0].output, "a\uFFFD\x1b");
}

TEST(ReportFile, AThreadThatIsNotListedIsRefused) {
  Report report = sample_report();
  report.findings[0].steps[0].other = 1;
  const ScratchFile file(to_json(report));
  EXPECT_THAT(complaint([&] { read_report(file.path()); }), HasSubstr("thread"));
}

TEST(ReportFile, AVerdictWithoutItsGroundsIsRefused) {
  Report report = sample_report();
  report.findings.clear();
  for (const auto& [verdict, missing] :
       {std::pair(Verdict::violated, "findings"), {Verdict::inconclusive, "reason"}}) {
    report.verdict = verdict;
    const ScratchFile file(to_json(report));
    EXPECT_THAT(complaint([&] { read_report(file.path()); }), HasSubstr(missing));
  }
}

TEST(Baseline, ListsTheIds) {
  const ScratchFile file(to_baseline(sample_report()));
  EXPECT_THAT(read_baseline(file.path()), testing::ElementsAre("no-hang-1234"));
}

// Most mutations put another JSON value in a value's place, so that they get past the parser.
std::string mutated(std::string text, std::mt19937& random) {
  const char* const values[] = {"null", "-1",   "0",    "255", "65536", "1e999",
                                "0.5",  "\"\"", "true", "[]",  "{}",    "18446744073709551616"};
  const std::size_t at = random() % text.size();
  const std::size_t value = text.find(": ", at);
  if (random() % 4 != 0 && value != std::string::npos) {
    const std::size_t end = text.find_first_of(",\n", value);
    return text.replace(value + 2, end - value - 2, values[random() % std::size(values)]);
  }
  return text.replace(at, random() % 4, std::string(random() % 3, static_cast<char>(random())));
}

// The reader must accept each mutant or complain. Anything else escapes, and fails the test.
template <typename Read>
void fuzz(const std::string& good, Read read) {
  const char* const asked = std::getenv("POOLCHECK_FUZZ_ROUNDS");
  const int rounds = asked != nullptr ? std::stoi(asked) : 500;
  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    refused += complaint([&] { read(mutated(good, random)); }).empty() ? 0 : 1;
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

TEST(Fuzz, ReplayFiles) {
  fuzz(encode_recording(sample_recording(), "/"), [](const std::string& text) {
    const Recording recording = decode_recording(text, "/");
    if (recording.scenario && !properties::objection({}, *recording.scenario)) {
      properties::scenario_lines({}, *recording.scenario);
    }
  });
}

TEST(Fuzz, ReportsAndBaselines) {
  const ScratchFile file;
  fuzz(to_json(sample_report()), [&](const std::string& text) {
    file.write(text);
    merge({read_report(file.path())});
  });
  fuzz(to_baseline(sample_report()), [&](const std::string& text) {
    file.write(text);
    read_baseline(file.path());
  });
}

}  // namespace
}  // namespace poolcheck::stress
