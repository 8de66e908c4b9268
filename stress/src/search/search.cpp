#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "search/proof.hpp"
#include "search/retry.hpp"
#include "search/verdict.hpp"

namespace poolcheck::stress {
namespace {

using Corpus = std::map<std::filesystem::path, Recording>;

// What an engine gets when it is not the only one.
struct Share {
  Engine engine;
  double of_time;
  std::uint64_t slowdown;  // About how many schedules `controlled` runs for one of its own.
};
constexpr std::array<Share, 3> kShares{{
    {Engine::controlled, 0.85, 1},
    {Engine::tsan, 0.05, 500},
    {Engine::native, 0.10, 200},
}};

Corpus read_corpus(const Options& options, SubjectKind kind) {
  Corpus corpus;
  if (!options.corpus) return corpus;
  std::error_code error;
  const std::filesystem::directory_iterator entries(*options.corpus, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    throw InputError(
        fmt::format("cannot read the corpus {}: {}", options.corpus->string(), error.message()));
  }
  for (const std::filesystem::directory_entry& entry : entries) {
    const std::filesystem::path& file = entry.path();
    if (file.extension() != ".json" || file.filename().string().starts_with('.')) continue;
    Recording recording = read_recording(file);
    if (recording.header.kind == kind) corpus.emplace(file, std::move(recording));
  }
  return corpus;
}

void retry_corpus(Campaign& campaign, Session& session, const Corpus& corpus) {
  const std::uint64_t schedules_each = session.engine() == Engine::controlled ? 2048 : 16;
  for (const auto& [file, recording] : corpus) {
    if (campaign.is_settled() || campaign.stop_requested()) return;
    const auto [unit, obstacle] = recorded_unit(session, recording);
    if (unit) {
      retry(campaign, session, recording, file, *unit, schedules_each);
    } else {
      campaign.note(fmt::format("{} was not tried: {}.", file.string(), obstacle));
    }
  }
}

// One run of a program shows whether there is anything to search. If it fails, so will the search.
void check_program_has_work(Campaign& campaign, Session& session, const Units& units) {
  const bool has_filter = std::ranges::any_of(session.command().arguments,
                                              [](const std::string& word) {
                                                return word.starts_with("--gtest_filter");
                                              }) ||
                          std::getenv("GTEST_FILTER") != nullptr;
  const Unit first = *units.unit(0, 1);
  if (session.try_once({.units = {&first, 1}, .explain = has_filter})) return;
  const WorkerProcess& worker = session.worker(0);
  const Tally& tally = worker.channel().response.finished;
  if (has_filter && worker.output().find("] 0 tests from 0 test") != std::string::npos) {
    campaign.give_up("the filter matches no test");
  } else if (has_filter && tally.threads_started == 0 &&
             worker.output().find("[  SKIPPED ]") != std::string::npos) {
    campaign.give_up(std::string(kTestSkipsItself));
  } else if (tally.schedules > 0 && tally.threads_started == 0 && !campaign.has_findings()) {
    campaign.give_up("the program starts no thread, so there is nothing to explore");
  }
}

// Sleeping to let another thread get ahead is the commonest flaky test, and by default it works.
void mention_sleeps(Campaign& campaign, Session& session, const Units& units) {
  const Unit first = *units.unit(0, 1);
  const Tally& tally = campaign.tally();
  const bool is_short = tally.steps < tally.schedules * scheduler::Trace::kCapacity;
  if (first.rules.early_timeouts || session.engine() != Engine::controlled || !is_short) return;
  WorkerProcess& worker = session.worker(0);
  session.run(worker, {.units = {&first, 1}, .explain = true});
  const scheduler::Trace& trace = worker.channel().trace;
  if (std::ranges::count(std::span(trace.steps).first(trace.step_count),
                         scheduler::OperationKind::sleep, &scheduler::Step::operation) > 0) {
    campaign.note(
        "The program sleeps, and every sleep lasted until the other threads had blocked. To find "
        "code that relies on that, add --faults timeout,spurious-wake.");
  }
}

// Puts each race to the real ThreadSanitizer, on the same decisions as far as they carry over.
void confirm_races(Campaign& campaign) {
  std::vector<Finding> races = campaign.report().findings;
  std::erase_if(races, [](const Finding& finding) {
    return finding.invariant != properties::info(properties::Invariant::no_data_race).name ||
           finding.engine != Engine::controlled || finding.known;
  });
  if (races.empty()) return;
  constexpr Seconds kTime(1);
  campaign.take_turn(Engine::tsan, kTime, [&](Session& session) {
    for (const Finding& race : races) {
      const Recording recording = read_recording(race.replay);
      const std::optional<Unit> unit = recorded_unit(session, recording).unit;
      if (!unit) continue;
      const bool seen = session
                            .try_once({.units = {&*unit, 1},
                                       .target = any_failure_of(recording.invariant),
                                       .follow = scheduler::Follow::prefix,
                                       .guide = recording.decisions})
                            .has_value();
      campaign.count_run_of(session.worker(0));
      if (seen)
        campaign.note(
            fmt::format("ThreadSanitizer, too, reports a race on the schedule of {}.", race.id));
    }
  });
}

std::optional<Seconds> time_for(const Share& share, const Options& options, bool is_second_opinion,
                                Seconds elapsed) {
  if (!options.time || options.engine || options.deterministic) return options.time;
  const Seconds own = *options.time * share.of_time;
  if (share.engine == Engine::controlled || is_second_opinion) return own;
  return std::max(own, *options.time - elapsed);
}

std::optional<std::uint64_t> schedules_for(const Share& share, const Options& options) {
  constexpr std::uint64_t kFewest = 32, kMost = 5'000;
  if (!options.schedules || options.engine || share.slowdown == 1) return options.schedules;
  return std::min(*options.schedules,
                  std::clamp(*options.schedules / share.slowdown, kFewest, kMost));
}

}  // namespace

Report search(const Subject& subject, const Options& given, const Observer& observer) {
  const Options options = given.exhaustive_bound ? for_proof(given) : given;
  Campaign campaign(subject, options, observer);
  Corpus corpus = read_corpus(options, subject.kind);
  if (options.corpus && corpus.empty()) {
    campaign.note(fmt::format("The corpus {} has no failure to retry.", options.corpus->string()));
  }
  if (options.shard.index != 1) corpus.clear();

  bool judged = false;
  bool model_failed = false;
  for (const Share& share : kShares) {
    const bool is_chosen = options.engine ? options.engine == share.engine
                                          : !(share.engine == Engine::tsan && model_failed);
    if (!is_chosen) continue;
    if (share.engine == Engine::native && options.deterministic && !options.engine) {
      campaign.pass_over_native();
      break;
    }
    const auto work = [&](Session& session) {
      const Units units = Units::chosen_by(session, options);
      if (!judged) retry_corpus(campaign, session, corpus);
      if (!judged && !session.is_pool() && !campaign.is_settled())
        check_program_has_work(campaign, session, units);
      if (options.exhaustive_bound) return prove(campaign, session, options);
      campaign.search(session, units, schedules_for(share, options), options.shard);
      if (!session.is_pool() && !campaign.has_findings() && !campaign.stop_requested())
        mention_sleeps(campaign, session, units);
    };
    const Campaign::Turn turn = campaign.take_turn(
        share.engine, time_for(share, options, judged, campaign.elapsed()), work);
    judged = judged || turn == Campaign::Turn::judged;
    model_failed = model_failed || turn == Campaign::Turn::gave_up;
    // A weaker engine would only find the same bugs again, under other names.
    if (campaign.has_findings() || campaign.is_settled() || campaign.stop_requested() ||
        (judged && options.deterministic)) {
      break;
    }
  }
  if (!options.engine && !options.deterministic && !campaign.is_settled() &&
      !campaign.stop_requested()) {
    confirm_races(campaign);
  }
  return campaign.finish();
}

}  // namespace poolcheck::stress
