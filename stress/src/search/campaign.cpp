#include "search/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "findings/kinship.hpp"
#include "search/selection.hpp"
#include "search/settings.hpp"
#include "search/verdict.hpp"

namespace poolcheck::stress {
namespace {

using properties::Invariant;

constexpr std::chrono::milliseconds kProgressInterval(100);

// How long one schedule may take. With a time budget, a stuck engine leaves some to the next. On
// real threads a program may simply be sleeping, so there it has all the time.
Seconds patience_within(Engine engine, std::optional<Seconds> time) {
  constexpr Seconds kLeast(4), kMost(60);
  if (!time) return kMost;
  return engine == Engine::native ? std::max(*time, kLeast) : std::clamp(*time / 2, kLeast, kMost);
}

}  // namespace

Campaign::Campaign(const Subject& subject, const Options& options, const Observer& observer)
    : subject_(subject),
      options_(options),
      observer_(observer),
      wanted_(selected_invariants(subject.kind, options)),
      faults_(selected_faults(subject.kind, options)),
      strategy_(selected_strategy(options)),
      investigator_(subject, wanted_, options.baseline) {
  if (!options.time && !options.schedules) throw InputError("the search needs a budget");
  report_.kind = subject.kind;
  report_.subject = subject.name;
  report_.seed = options.seed;
  report_.shard = options.shard;
  report_.settings = settings_of(subject, options);
  report_.required = options.require;
}

Campaign::Turn Campaign::take_turn(Engine engine, std::optional<Seconds> time,
                                   const std::function<void(Session&)>& work) {
  const std::optional<std::filesystem::path> program = subject_.worker(engine);
  if (!program) return Turn::unavailable;
  report_.coverage.engines.emplace_back().engine = engine;
  tally_ = {};
  turn_began_ = Clock::now();
  deadline_.reset();

  Turn turn = Turn::judged;
  std::optional<Session> session;
  try {
    session.emplace(subject_, engine, *program,
                    Session::Settings{wanted_, options_.memory_checks, options_.weak_memory,
                                      strategy_, patience_within(engine, time), observer_.stop});
    if (time) deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(*time);
    work(*session);
  } catch (const EngineGaveUp& error) {
    if (!stop_requested()) report_.coverage.engines.back().gave_up = error.what();
    turn = dynamic_cast<const EngineUnavailable*>(&error) != nullptr ? Turn::unavailable
                                                                     : Turn::gave_up;
  }
  publish_unexplained(UINT64_MAX);
  judged_ = judged_ || turn == Turn::judged;
  const Seconds taken = Clock::now() - turn_began_;
  elapsed_ += taken;
  report_.coverage.engines.back().seconds = taken.count();
  if (session) add_coverage(*session);
  return turn;
}

void Campaign::add_coverage(const Session& session) {
  Coverage& coverage = report_.coverage;
  EngineCoverage& engine = coverage.engines.back();
  engine.schedules = tally_.schedules;
  engine.scenarios = tally_.scenarios;
  engine.steps = tally_.steps;

  const auto exercised = [&](Invariant invariant) -> std::uint64_t& {
    return tally_.exercised[static_cast<std::size_t>(invariant)];
  };
  if (!session.rules.race_checks || session.fence_seen()) exercised(Invariant::no_data_race) = 0;
  if (!session.rules.memory_checks || session.fence_seen())
    exercised(Invariant::no_use_after_free) = 0;
  total_ += tally_;

  if (session.fence_seen() &&
      total_.exercised[static_cast<std::size_t>(Invariant::no_data_race)] == 0) {
    note("Races were not checked: the code uses fences, which ThreadSanitizer cannot follow.");
  }
  if (session.one_at_a_time && session.engine() != Engine::native && options_.jobs > 1) {
    note(
        "A failure did not recur by itself, so the search went on with one worker. Copies of the "
        "program may get in one another's way, as over a file.");
  }
  if (!coverage.memory_model.empty()) return;  // The rest is told of the first engine.
  coverage.memory_model = session.engine() == Engine::native ? "this processor's"
                          : session.rules.weak_memory        ? "C++, with weak orders"
                                                             : "sequentially consistent";
  coverage.uninstrumented = session.libraries().uninstrumented;
  const LibrarySurvey& libraries = session.libraries();
  if (!libraries.synchronising.empty()) {
    note(
        fmt::format("Races and weak memory were not checked: {} can order threads in ways that "
                    "cannot be seen without -fsanitize=thread.",
                    fmt::join(libraries.synchronising, ", ")));
  } else if (libraries.has_unseen_fence && options_.weak_memory &&
             session.engine() == Engine::controlled) {
    note("Weak memory was not checked: the code has a fence in assembly, which cannot be seen.");
  }
}

void Campaign::search(Session& session, const Units& units, std::optional<std::uint64_t> schedules,
                      Shard shard) {
  if (settled_) return;
  const Exploration exploration{
      .schedules = schedules,
      .deadline = deadline_,
      .jobs = std::clamp(options_.jobs, 1U, kMaxJobs),
      .shard = shard,
      .deterministic = options_.deterministic,
      .on_failure =
          [&](const Failure& failure, WorkerProcess& finder, std::uint64_t number) {
            publish_unexplained(number);
            if (!settled_) investigate(session, failure, finder, number);
            return !settled_;
          },
      .on_tick =
          [&] {
            publish_unexplained(tally_.schedules);
            show_progress();
            return !settled_;
          },
  };
  const bool completed = explore(session, units, exploration, tally_);
  if (options_.deterministic && tally_.skipped_schedules > tally_.schedules) {
    object("known findings took so long that most of the schedules were skipped");
  }
  if (completed || stop_requested()) return;
  if (options_.exhaustive_bound) return;  // The caller can say how far it got.
  if (options_.deterministic) object("the time ran out before the schedules did");
  if (tally_.schedules == 0) throw EngineGaveUp("the time ran out before its first schedule ended");
}

void Campaign::investigate(Session& session, const Failure& failure, const WorkerProcess& finder,
                           std::uint64_t schedule_number) {
  auto result = investigator_.investigate(session, failure, finder, !options_.deterministic);
  if (options_.shard.count > 1) {
    report_.sightings.emplace_back(investigator_.sighting()).schedule = schedule_number;
  }
  if (session.knowledge.is_full()) give_up("the code fails in more ways than can be told apart");
  settled_ = settled_ || has_met_sought();
  if (!result) return;
  result->finding.first_schedule = result->recording.first_schedule = schedule_number;
  if (result->finding.kinship.follows_from.empty() || sought_ != nullptr) {
    save_and_publish(std::move(*result));
  } else {
    awaiting_explanation_.push_back(std::move(*result));
  }
}

void Campaign::publish_unexplained(std::uint64_t schedules_done) {
  for (Investigator::Result& result : std::exchange(awaiting_explanation_, {})) {
    if (settled_ && has_findings()) return;
    if (is_explained(result.finding, report_.findings)) continue;
    if (schedules_done > result.finding.first_schedule + kSchedulesToExplain) {
      save_and_publish(std::move(result));
    } else {
      awaiting_explanation_.push_back(std::move(result));
    }
  }
}

void Campaign::save_and_publish(Investigator::Result result) {
  const std::string name = result.finding.id + file_suffix_ + ".json";
  // Shards may share the folder, and each has its own schedule for a finding.
  const std::string part =
      options_.shard.count == 1 ? "" : fmt::format("-shard{}", options_.shard.index);
  result.finding.replay = options_.out / (result.finding.id + file_suffix_ + part + ".json");
  write_recording(result.finding.replay, result.recording);
  // Only the first shard has tried the corpus's files, and so knows one to be out of date.
  if (options_.corpus && (options_.shard.index == 1 || !exists(*options_.corpus / name))) {
    write_recording(*options_.corpus / name, result.recording);
  }
  publish(std::move(result.finding));
}

void Campaign::accept(Session& session, const Failure& failure, const WorkerProcess& worker,
                      const Recording& recording, const std::filesystem::path& file) {
  count_run_of(worker);
  auto result = investigator_.conclude(session, failure, worker);
  settled_ = settled_ || has_met_sought();
  if (!result) return;
  result->finding.first_schedule = recording.first_schedule;
  result->finding.replay = file;
  publish(std::move(result->finding));
}

void Campaign::count_run_of(const WorkerProcess& worker) {
  tally_ += worker.channel().response.finished;
  tally_ += worker.channel().response.in_progress;
}

void Campaign::publish(Finding finding) {
  const auto depends_on_timing = [](const Step& step) {
    return step.preempts || step.fault || step.result == word(scheduler::StepResult::stale);
  };
  settled_ = settled_ || (options_.fail_fast && !finding.known);
  if (subject_.kind == SubjectKind::program && finding.first_schedule == 1 &&
      finding.invariant == properties::info(Invariant::no_crash).name && finding.replays_exactly &&
      std::ranges::none_of(finding.steps, depends_on_timing) && sought_ == nullptr) {
    note(finding.id +
         " needs no preemption, so it may not depend on timing. The program's standard input is "
         "empty.");
  }
  report_.findings.push_back(std::move(finding));
  if (observer_.on_finding) observer_.on_finding(report_.findings.back());
}

bool Campaign::has_met_sought() const {
  if (sought_ == nullptr) return false;
  // On free threads nothing is shrunk, so one bug has many ids.
  if (sought_->header.engine != Engine::native)
    return investigator_.groups().contains(sought_->header.id);
  return std::ranges::any_of(investigator_.groups(), [&](const auto& group) {
    return group.first.starts_with(properties::info(sought_->invariant).name);
  });
}

void Campaign::object(const std::string& reason) {
  if (report_.reason.empty()) report_.reason = reason;
}

void Campaign::give_up(const std::string& reason) {
  object(reason);
  settled_ = true;
}

void Campaign::show_progress() {
  const Clock::time_point now = Clock::now();
  if (!observer_.on_progress || now - progress_shown_ < kProgressInterval) return;
  progress_shown_ = now;
  const Seconds seconds = elapsed_ + (now - turn_began_);
  const std::uint64_t schedules = total_.schedules + tally_.schedules;
  double fraction = options_.time ? seconds / *options_.time : 0;
  if (options_.schedules) {
    fraction = std::max(fraction, static_cast<double>(schedules * options_.shard.count) /
                                      static_cast<double>(*options_.schedules));
  }
  observer_.on_progress({report_.coverage.engines.back().engine, schedules, seconds.count(),
                         std::min(fraction, 1.0), report_.findings.size()});
}

Report Campaign::finish() {
  for (const properties::InvariantInfo& info : properties::invariants()) {
    if (!wanted_.contains(info.invariant)) continue;
    report_.coverage.invariants.push_back(
        {std::string(info.name), total_.exercised[static_cast<std::size_t>(info.invariant)]});
  }
  for (const faults::KindInfo& info : faults::kKinds) {
    if (!faults_.contains(info.kind)) continue;
    report_.coverage.faults.push_back(
        {std::string(info.name), total_.fired[static_cast<std::size_t>(info.kind)]});
  }

  report_.interrupted = stop_requested();
  if (report_.interrupted) object("it was interrupted");
  if (!investigator_.unconfirmed().empty()) {
    const std::string doubt = fmt::format(
        "one schedule broke {}, but did not when it was run again; the code may depend on "
        "something outside its process",
        investigator_.unconfirmed());
    object(doubt);
    if (has_findings()) note("Not confirmed: " + doubt + '.');
  }
  if (!judged_) {
    std::vector<std::string> excuses;
    for (const EngineCoverage& engine : report_.coverage.engines) {
      excuses.push_back(
          fmt::format("the {} engine gave up: {}", name(engine.engine), engine.gave_up));
    }
    if (native_passed_over_ && !excuses.empty()) {
      excuses.emplace_back(
          "--ci does not fall back on free-running threads, whose verdict may vary, but "
          "`--engine native` runs code that is built from source on them");
    }
    object(excuses.empty() ? "the chosen engine cannot run this program"
                           : fmt::format("{}", fmt::join(excuses, "; ")));
  }
  excuse_by_other_ids();
  if (report_.reason.empty() && !settled_) list_stale_baseline();
  decide_verdict(report_);
  return std::move(report_);
}

// Another seed or shard may have met another race of the same bug first.
void Campaign::excuse_by_other_ids() {
  for (const auto& [id, group] : investigator_.groups()) {
    const auto finding = std::ranges::find(report_.findings, group, &Finding::id);
    if (finding == report_.findings.end() || finding->known ||
        std::ranges::count(options_.baseline, id) == 0) {
      continue;
    }
    finding->known = true;
    finding->known_as = id;
    note(
        fmt::format("{} is known: it shares a line with {}, which the baseline lists.", group, id));
  }
}

void Campaign::list_stale_baseline() {
  for (const std::string& id : options_.baseline) {
    const auto invariant = properties::invariant_named(id.substr(0, id.rfind('-')));
    const bool was_looked_for = !invariant || wanted_.contains(*invariant);
    if (was_looked_for && std::ranges::count(report_.findings, id, &Finding::known_as) == 0 &&
        !investigator_.groups().contains(id)) {
      report_.stale_baseline.push_back(id);
    }
  }
}

}  // namespace poolcheck::stress
