#include <fmt/core.h>

#include <algorithm>

#include "search/retry.hpp"

namespace poolcheck::stress {
namespace {

// A failure that took long to find may take long to find again.
std::uint64_t schedules_to_retry(const Recording& recording, Engine engine) {
  constexpr std::uint64_t kLeast = 100'000, kTimesFirst = 50, kOnRealThreads = 2'000;
  if (engine != Engine::controlled) return kOnRealThreads;
  return std::max(kLeast,
                  std::min(recording.first_schedule, UINT64_MAX / kTimesFirst) * kTimesFirst);
}

std::string plain_answer(const Report& report, const Recording& recording, const Retry& outcome,
                         bool met_again) {
  const std::string_view invariant = properties::info(recording.invariant).name;
  if (outcome.recurred_exactly) return "The failure recurs, decision for decision.";
  if (report.verdict == Verdict::inconclusive)
    return "It is not known whether the bug is still there.";
  const bool is_native = recording.header.engine == Engine::native;
  const std::string change =
      is_native || outcome.decisions_followed == recording.decisions.size()
          ? ""
          : fmt::format("The code has changed: {} of the {} recorded decisions still apply. ",
                        outcome.decisions_followed, recording.decisions.size());
  if (met_again) return change + "The bug is still there.";
  const char* scope = recording.scenario ? "scenario" : "program";
  if (std::ranges::count(report.findings, invariant, &Finding::invariant) > 0) {
    return change + fmt::format(
                        "The same {} still breaks {}, but not as {}. This is another bug, "
                        "or the recorded one in another function.",
                        scope, invariant, recording.header.id);
  }
  if (report.verdict == Verdict::violated) {
    return change +
           fmt::format("The recorded failure is gone, but the same {} fails in another way.",
                       scope);
  }
  return change + fmt::format("The bug is gone: {} schedules of the same {} pass.",
                              report.coverage.engines.back().schedules, scope);
}

}  // namespace

Report replay(const std::filesystem::path& file, const Subject& subject, const Options& options,
              const Observer& observer) {
  const Recording recording = read_recording(file);
  Options recorded = options;
  recorded.only.clear();
  for (const properties::InvariantInfo& info : properties::invariants()) {
    if (recording.checked.contains(info.invariant)) recorded.only.emplace_back(info.name);
  }
  recorded.memory_checks = recording.rules.memory_checks;
  recorded.weak_memory = recording.rules.weak_memory;
  recorded.faults.emplace();  // The scenario and the rules carry their own.

  Campaign campaign(subject, recorded, observer);
  campaign.set_file_suffix("-again");
  campaign.look_for(recording);
  Retry outcome;
  const Engine engine = recording.header.engine;
  campaign.take_turn(engine, options.time, [&](Session& session) {
    const auto [unit, obstacle] = recorded_unit(session, recording);
    if (!unit) return campaign.give_up(obstacle);
    outcome = retry(campaign, session, recording, file, *unit,
                    options.schedules.value_or(schedules_to_retry(recording, engine)));
  });
  if (engine == Engine::native) {
    campaign.object(
        "the failure did not recur, but it was found on free-running threads, where "
        "that proves nothing");
  }
  Report report = campaign.finish();
  report.notes.insert(report.notes.begin(),
                      plain_answer(report, recording, outcome, campaign.has_met_sought()));
  return report;
}

}  // namespace poolcheck::stress
