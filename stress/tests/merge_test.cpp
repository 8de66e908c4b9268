#include <gmock/gmock.h>

#include "complaint.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::stress {
namespace {

std::vector<Report> two_shards() {
  std::vector<Report> shards(2);
  for (std::uint32_t index = 1; index <= 2; ++index) {
    Report& shard = shards[index - 1];
    shard.shard = {index, 2};
    shard.coverage.engines.emplace_back().schedules = 10;
    shard.coverage.invariants = {{"no-hang", 10}, {"fifo-order", index - 1}, {"pause-holds", 0}};
  }
  return shards;
}

Finding finding_at(std::uint64_t schedule) {
  Finding finding;
  finding.id = "no-hang-1234";
  finding.first_schedule = schedule;
  return finding;
}

TEST(Merge, AddsCoverageAndKeepsTheEarliestOfEachFinding) {
  std::vector<Report> shards = two_shards();
  shards[0].findings = {finding_at(90)};
  shards[1].findings = {finding_at(20)};
  const Report merged = merge(shards);
  EXPECT_EQ(merged.verdict, Verdict::violated);
  ASSERT_EQ(merged.findings.size(), 1U);
  EXPECT_EQ(merged.findings[0].first_schedule, 20U);
  EXPECT_EQ(merged.coverage.engines[0].schedules, 20U);
  EXPECT_THAT(not_exercised(merged), testing::ElementsAre("pause-holds"));
}

TEST(Merge, LeavesOutWhatAnotherShardExplains) {
  std::vector<Report> shards = two_shards();
  shards[0].findings = {finding_at(20)};
  shards[0].findings[0].id = "no-data-race-1234";
  shards[0].findings[0].kinship.follows_from = {"it"};
  shards[1].findings = {finding_at(90)};
  EXPECT_EQ(merge(shards).findings.size(), 2U);
  shards[1].findings[0].kinship.explains = {"it"};
  EXPECT_THAT(merge(shards).findings,
              testing::ElementsAre(testing::Field(&Finding::id, "no-hang-1234")));
}

TEST(Merge, ARaceIsKnownIfAnyShardMetAKnownPairOfIt) {
  std::vector<Report> shards = two_shards();
  shards[0].findings = {finding_at(20)};
  shards[1].findings = {finding_at(90)};
  shards[1].findings[0].id = "no-data-race-5678";
  shards[1].findings[0].known = true;
  EXPECT_EQ(merge(shards).verdict, Verdict::violated);
  for (Report& shard : shards) shard.findings[0].kinship.sites = {"a.hpp:1 push"};
  EXPECT_EQ(merge(shards).verdict, Verdict::held);
}

TEST(Merge, PassesOverAFailureThatLooksLikeAnEarlierOneInAnotherShard) {
  std::vector<Report> shards = two_shards();
  shards[0].findings = {finding_at(20)};
  shards[0].sightings = {{20, {"large", "small"}, "no-hang-1234", {}, "no-hang-1234"}};
  shards[1].findings = {finding_at(90)};
  shards[1].findings[0].id = "no-hang-5678";
  shards[1].sightings = {{90, {"large", "other"}, "no-hang-5678", {}, "no-hang-5678"}};
  EXPECT_EQ(merge(shards).findings.size(), 1U);

  // One search would have looked into this, and come to what the shard knew already.
  shards[1].sightings.push_back({150, {"new", "other"}, "", {}, ""});
  const Report merged = merge(shards);
  ASSERT_EQ(merged.findings.size(), 2U);
  EXPECT_EQ(merged.findings[1].first_schedule, 150U);
}

TEST(Merge, JoinsRacesThroughAPairThatIsNoFinding) {
  std::vector<Report> shards = two_shards();
  shards[0].findings = {finding_at(20)};
  shards[0].sightings = {{20, {"1"}, "no-hang-1234", {"a", "b"}, "no-hang-1234"},
                         {30, {"2"}, "no-hang-9999", {"b", "c"}, "no-hang-1234"}};
  shards[1].findings = {finding_at(90)};
  shards[1].findings[0].id = "no-hang-5678";
  shards[1].sightings = {{90, {"3"}, "no-hang-5678", {"c", "d"}, "no-hang-5678"}};
  EXPECT_EQ(merge(shards).findings.size(), 1U);
}

TEST(Merge, ARequiredInvariantMustBeExercisedInSomeShard) {
  std::vector<Report> shards = two_shards();
  shards[0].required = {"fifo-order"};
  EXPECT_EQ(merge(shards).verdict, Verdict::held);
  shards[0].required = {"pause-holds"};
  EXPECT_EQ(merge(shards).verdict, Verdict::inconclusive);
}

TEST(Merge, AKnownFindingIsStaleOnlyIfNoShardSawIt) {
  std::vector<Report> shards = two_shards();
  shards[0].stale_baseline = {"a", "b"};
  shards[1].stale_baseline = {"b"};
  EXPECT_THAT(merge(shards).stale_baseline, testing::ElementsAre("b"));
}

TEST(Merge, AMissingOrInconclusiveShardIsNoPass) {
  std::vector<Report> shards = two_shards();
  EXPECT_EQ(merge({shards[0]}).verdict, Verdict::inconclusive);
  shards[1].reason = "it was interrupted";
  EXPECT_EQ(merge(shards).verdict, Verdict::inconclusive);
}

TEST(Merge, RefusesASettingThatEitherShardLacks) {
  for (const std::size_t newer : {0, 1}) {
    std::vector<Report> shards = two_shards();
    shards[newer].settings = {{"poolcheck's version", "0.2.0"}};
    EXPECT_THAT(complaint([&] { merge(shards); }), testing::HasSubstr("version"));
  }
}

TEST(Merge, RefusesWhatIsNotOneCampaign) {
  std::vector<Report> shards = two_shards();
  EXPECT_THAT(complaint([&] { merge({shards[0], shards[0]}); }), testing::HasSubstr("twice"));
  shards[1].seed = 2;
  EXPECT_THAT(complaint([&] { merge(shards); }), testing::HasSubstr("different campaigns"));
}

}  // namespace
}  // namespace poolcheck::stress
