#include "findings/investigator.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "findings/cause.hpp"
#include "findings/kinship.hpp"
#include "findings/shrinker.hpp"
#include "findings/test_output.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

constexpr std::chrono::seconds kLongestHurriedShrink(2);
constexpr std::uint32_t kLivelockGrowth = 8;
constexpr int kFailedRunsToLookAt = 128;

std::optional<Failure> run_again(Session& session, WorkerProcess& worker, const Failure& failure,
                                 Unit unit, Trial trial, Likeness likeness = Likeness::cause) {
  unit.schedules = 1;
  trial.units = {&unit, 1};
  trial.target = target_for(failure.symptoms, likeness);
  trial.guide = failure.decisions;
  trial.races_to_skip = UINT32_MAX;  // All but the target's own.
  return session.run(worker, trial);
}

}  // namespace

std::optional<Failure> explain(Session& session, WorkerProcess& worker, const Failure& failure) {
  return run_again(session, worker, failure, failure.unit,
                   {.units = {}, .follow = scheduler::Follow::exact, .explain = true});
}

bool outlasts_patience(Session& session, const Failure& failure) {
  if (failure.symptoms.outcome.ending != scheduler::Ending::livelock) return true;
  // Not on worker 0, which may hold the explanation.
  Unit patient = failure.unit;
  patient.rules.livelock_steps = scheduler::kConfirmingLivelockSteps;
  return run_again(session, session.worker(1), failure, patient,
                   {.units = {}, .follow = scheduler::Follow::prefix}, Likeness::symptom)
      .has_value();
}

Investigator::Investigator(const Subject& subject, properties::InvariantSet wanted,
                           const std::vector<std::string>& baseline)
    : subject_(subject), wanted_(wanted), baseline_(baseline) {}

// libstdc++ 12 races with itself in these, in ways that no caller can avoid.
bool Investigator::is_standard_librarys_race(const Symptoms& symptoms,
                                             const WorkerProcess& worker) {
  constexpr auto kFunctions = words("std::ctype::narrow", "std::ctype::widen", "std::_Sp_atomic::");
  if (symptoms.violation.invariant != properties::Invariant::no_data_race) return false;
  const scheduler::Trace& trace = worker.channel().trace;
  return std::ranges::any_of(kFunctions, [&](std::string_view function) {
    return symbolizer_.is_inside(trace, trace.culprit.stack, function) &&
           symbolizer_.is_inside(trace, trace.earlier.stack, function);
  });
}

// An access in the user's own function belongs to one finding, whoever calls it. One in the
// standard library's may belong to many.
void Investigator::learn_site_of_race(Session& session, const Symptoms& symptoms,
                                      const WorkerProcess& worker) {
  scheduler::Stack innermost = worker.channel().trace.culprit.stack;
  innermost.depth = std::min<decltype(innermost.depth)>(innermost.depth, 1);
  if (!symbolizer_.user_frames(worker.channel().trace, innermost).empty() ||
      is_standard_librarys_race(symptoms, worker)) {
    session.knowledge.add_site_of_race(symptoms);
  }
}

void Investigator::learn_key(Session& session, const Symptoms& symptoms) {
  session.knowledge.add(symptoms);
  const std::string key = fmt::format("{:x}", symptoms.key);
  if (std::ranges::count(sighting_.keys, key) == 0) sighting_.keys.push_back(key);
}

void Investigator::note_sighting(const Finding& finding, const std::string& group) {
  for (const std::string& id : {finding.id, finding.former_id}) groups_.emplace(id, group);
  sighting_.id = finding.id;
  sighting_.sites = finding.kinship.sites;
  sighting_.group = group;
}

// A worker cannot tell one failed test from another, so for a while it passes over only the very
// schedules that have been looked at. And a program's last words may be new every time.
void Investigator::get_past(Session& session, Symptoms symptoms, const Finding& finding) {
  const bool is_failed_test = !failed_tests(finding.output).names.empty();
  if (is_failed_test || is_failing_exit(symptoms) || is_abort(symptoms.outcome)) {
    if (++failed_runs_seen_ >= kFailedRunsToLookAt) {
      symptoms.key = symptoms.family;
    } else if (is_failed_test) {
      symptoms.key = symptoms.instance;
    }
  }
  learn_key(session, symptoms);
}

bool Investigator::is_accounted_for(const Finding& finding) {
  const std::vector<std::string> tests = failed_tests(finding.output).names;
  if (!tests.empty() && !finding.culprit && finding.waits.empty()) {
    return std::ranges::all_of(
        tests, [&](const std::string& test) { return failed_tests_.contains(test); });
  }
  for (Finding& known : cases_) {
    if (!absorb(known, finding)) continue;
    note_sighting(finding, known.id);
    return true;
  }
  return false;
}

// An entry that 0.1 wrote names only a symptom: the one that was left when any failure of the
// invariant could take a larger one's place.
std::string Investigator::baseline_entry_for(Session& session, const Failure& failure,
                                             const Finding& finding) {
  const auto is_listed = [&](const std::string& id) {
    return std::ranges::count(baseline_, id) > 0;
  };
  for (const std::string& id : {finding.id, finding.former_id}) {
    if (is_listed(id)) return id;
  }
  const auto may_be_its_symptom = [&](const std::string& entry) {
    return entry.starts_with(finding.invariant + '-') && is_former_id(entry);
  };
  if (failure.symptoms.violation.symptom == properties::Symptom::ending ||
      finding.engine == Engine::native || std::ranges::none_of(baseline_, may_be_its_symptom)) {
    return "";
  }
  Shrinker shrinker(session, failure, Likeness::symptom, std::nullopt);
  shrinker.shrink();
  WorkerProcess& worker = session.worker(0);
  const std::optional<Failure> smallest = explain(session, worker, shrinker.smallest());
  if (!smallest) return "";
  const std::string id = narrate(session, *smallest, worker, symbolizer_).former_id;
  return is_listed(id) ? id : "";
}

Investigator::Result Investigator::open_case(Session& session, const Failure& failure,
                                             Finding finding) {
  finding.known_as = baseline_entry_for(session, failure, finding);
  finding.known = !finding.known_as.empty();
  cases_.push_back(finding);
  note_sighting(finding, finding.id);
  for (const std::string& test : failed_tests(finding.output).names) failed_tests_.insert(test);
  Recording recording;
  recording.header = {
      finding.id,
      finding.engine,
      subject_.kind,
      subject_.name,
      subject_.arguments,
      std::filesystem::weakly_canonical(std::filesystem::current_path() / subject_.directory),
      subject_.recipe};
  recording.invariant = failure.symptoms.violation.invariant;
  recording.checked = wanted_;
  if (session.is_pool()) recording.scenario = failure.unit.scenario;
  recording.rules = failure.unit.rules;
  recording.races_to_skip = failure.symptoms.outcome.races_skipped;
  recording.decisions = failure.decisions;
  return {std::move(finding), std::move(recording)};
}

bool Investigator::has_id(const std::string& id, const Session& session, const Failure& failure,
                          const WorkerProcess& worker) {
  const Finding finding = narrate(session, failure, worker, symbolizer_);
  return id == finding.id || id == finding.former_id;
}

std::optional<Investigator::Result> Investigator::conclude(Session& session, const Failure& failure,
                                                           const WorkerProcess& worker) {
  Finding finding = narrate(session, failure, worker, symbolizer_);
  get_past(session, failure.symptoms, finding);
  if (is_standard_librarys_race(failure.symptoms, worker) || is_accounted_for(finding))
    return std::nullopt;
  return open_case(session, failure, std::move(finding));
}

std::optional<Investigator::Result> Investigator::investigate(Session& session, Failure failure,
                                                              const WorkerProcess& finder,
                                                              bool hurry) {
  sighting_ = {};
  if (session.engine() == Engine::native) return conclude(session, failure, finder);

  // Until its first failure, a search does not locate drops.
  if (session.knowledge.keys.empty() &&
      failure.symptoms.violation.symptom != properties::Symptom::ending) {
    failure = run_again(session, session.worker(0), failure, failure.unit,
                        {.units = {}, .follow = scheduler::Follow::exact}, Likeness::symptom)
                  .value_or(failure);
  }

  Likeness likeness = Likeness::cause;
  // Where the place decides the cause, a look is cheaper than shrinking.
  if (target_for(failure.symptoms).same_signature) {
    WorkerProcess& worker = session.worker(0);
    const std::optional<Failure> seen = explain(session, worker, failure);
    const Finding look = seen ? narrate(session, *seen, worker, symbolizer_) : Finding{};
    if (seen && (is_standard_librarys_race(seen->symptoms, worker) || is_accounted_for(look))) {
      get_past(session, failure.symptoms, look);
      learn_site_of_race(session, seen->symptoms, worker);
      return std::nullopt;
    }
    // The tests' names say more than the last words do.
    if (!failed_tests(look.output).names.empty()) likeness = Likeness::symptom;
  }

  Shrinker shrinker(session, failure, likeness,
                    hurry ? std::optional(Clock::now() + kLongestHurriedShrink) : std::nullopt);
  shrinker.shrink();
  const auto learn = [&] {
    for (const Symptoms& form : shrinker.forms()) learn_key(session, form);
  };
  if (session.knowledge.has(shrinker.smallest().symptoms)) {
    learn();
    return std::nullopt;
  }

  for (const Failure* candidate : {&shrinker.smallest(), &std::as_const(failure)}) {
    WorkerProcess& fresh = session.fresh_worker(0);
    const std::optional<Failure> confirmed = explain(session, fresh, *candidate);
    if (!confirmed) continue;
    Finding finding = narrate(session, *confirmed, fresh, symbolizer_);
    learn_site_of_race(session, confirmed->symptoms, fresh);
    const bool is_failed_test = !failed_tests(finding.output).names.empty();
    if (is_accounted_for(finding)) {
      // Shrinking may have lost the new failure among known ones.
      if (is_failed_test && candidate != &failure) continue;
      learn();
      return std::nullopt;
    }
    if (outlasts_patience(session, *confirmed)) {
      is_failed_test ? get_past(session, failure.symptoms, finding) : learn();
      return open_case(session, *confirmed, std::move(finding));
    }
    if (session.rules.livelock_steps < scheduler::kConfirmingLivelockSteps) {
      session.rules.livelock_steps = std::min(session.rules.livelock_steps * kLivelockGrowth,
                                              scheduler::kConfirmingLivelockSteps);
      return std::nullopt;
    }
  }
  // Another copy may have been in its way. If not, the failure will come again.
  if (!std::exchange(session.one_at_a_time, true)) return std::nullopt;
  learn();
  unconfirmed_ = properties::info(failure.symptoms.violation.invariant).name;
  return std::nullopt;
}

}  // namespace poolcheck::stress
