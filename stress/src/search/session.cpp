#include "search/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <system_error>

#include "poolcheck/properties/generate.hpp"
#include "poolcheck/scheduler/host.hpp"

namespace poolcheck::stress {
namespace {

// poolcheck decides what ends a schedule, and a lock order that may deadlock is not a deadlock.
constexpr std::string_view kSanitizerOptions =
    "TSAN_OPTIONS=exitcode=0 halt_on_error=0 atexit_sleep_ms=0 report_thread_leaks=0 "
    "report_signal_unsafe=0 detect_deadlocks=0 report_mutex_bugs=0 report_destroy_locked=0 "
    "handle_segv=0 handle_sigbus=0 handle_sigfpe=0 allocator_may_return_null=1 color=never";

std::string last_words(const WorkerProcess& worker) {
  constexpr std::size_t kLength = 400;
  std::string output = worker.output();
  while (output.ends_with('\n')) output.pop_back();
  if (output.empty()) return "";
  return "; it printed: " + output.substr(output.size() - std::min(output.size(), kLength));
}

}  // namespace

Session::Session(const Subject& subject, Engine engine, const std::filesystem::path& program,
                 const Settings& settings)
    : engine_(engine), is_pool_(subject.kind == SubjectKind::pool), settings_(settings) {
  command_.program = std::filesystem::absolute(program);
  command_.name = subject.name;
  command_.arguments = subject.arguments;
  command_.directory = subject.directory;
  command_.environment = {std::string(scheduler::kControlVariable) + "=1", "LD_BIND_NOW=1",
                          "DEBUGINFOD_URLS=", std::string(kSanitizerOptions)};
  libraries_ = survey_libraries(worker(0).channel().trace);

  const bool sees_all_ordering = libraries_.synchronising.empty();
  rules.weak_memory = settings.weak_memory && sees_all_ordering && !libraries_.has_unseen_fence;
  // ThreadSanitizer sees a use after free as a race with the free, so it is no more to be trusted.
  rules.memory_checks =
      settings.memory_checks && (sees_all_ordering || engine == Engine::controlled);
  rules.race_checks = rules.memory_checks && sees_all_ordering &&
                      settings.wanted.contains(properties::Invariant::no_data_race);
  if (!rules.memory_checks && engine != Engine::controlled) {
    command_.environment.back() += " report_bugs=0";
    workers_.clear();
  }
  // What fails on free threads cannot be run again to see whether another copy was to blame.
  one_at_a_time = engine == Engine::native && !is_pool_;
  if (is_pool_) describe_pools();
}

void Session::describe_pools() {
  const Unit unit = unit_for(nullptr, 0);
  WorkerProcess& first = worker(0);
  Channel& channel = first.channel();
  fill(channel, {.units = {&unit, 1}});
  channel.request.describe = true;
  first.start_request();
  await(first);
  const scheduler::Outcome& outcome = channel.response.symptoms.outcome;
  if (first.state() == WorkerProcess::State::dead) {
    throw EngineGaveUp("its worker " + first.cause_of_death() + last_words(first));
  }
  if (outcome.ending != scheduler::Ending::exited || outcome.status != 0) {
    throw EngineGaveUp(properties::broken_by(outcome)
                           ? "the program failed in a static constructor, before any pool was made"
                           : why_not_judged(outcome));
  }
  if (channel.pool_count == 0) {
    throw InputError("the code registers no pool: end the adapter with POOLCHECK_POOL(Adapter);");
  }
  pools_.assign(channel.pools.begin(), channel.pools.begin() + channel.pool_count);
}

Unit Session::unit_for(const properties::Scenario* scenario, std::uint32_t variant) const {
  Unit unit{.variant = variant, .rules = rules, .scenario = {}};

  if (scenario != nullptr) {
    unit.scenario = *scenario;
    unit.rules = properties::rules_for(*scenario, unit.rules);
  }
  return unit;
}

std::unique_ptr<WorkerProcess> Session::launch() const {
  auto started = std::make_unique<WorkerProcess>(command_);
  await(*started);
  if (started->was_killed_from_outside()) {
    started = std::make_unique<WorkerProcess>(command_);
    await(*started);
  }
  const Channel& channel = started->channel();
  const std::string program = command_.program;
  if (channel.exec_error != 0) {
    throw InputError(fmt::format("cannot run {}: {}", program,
                                 std::generic_category().message(channel.exec_error)));
  }
  if (channel.attached != 0 && channel.attached != sizeof(Channel)) {
    throw InputError(program + " was linked with another version of poolcheck; build it again");
  }
  if (started->state() == WorkerProcess::State::dead) {
    if (channel.attached == 0 && !started->was_killed_by_supervisor() &&
        engine_ == Engine::controlled) {
      throw InputError(program + " did not load poolcheck's engine; build it with " +
                       "poolcheck_instrument(). It " + started->cause_of_death() +
                       last_words(*started));
    }
    throw EngineGaveUp("before its first schedule, its worker " + started->cause_of_death() +
                       last_words(*started));
  }
  if (channel.obstacle[0] != '\0') throw EngineUnavailable(channel.obstacle.data());

  return started;
}

WorkerProcess& Session::worker(std::size_t index) {
  const bool ready = index < workers_.size() && workers_[index] &&
                     workers_[index]->state() == WorkerProcess::State::idle;
  return ready ? *workers_[index] : fresh_worker(index);
}

WorkerProcess& Session::fresh_worker(std::size_t index) {
  workers_.resize(std::max(workers_.size(), index + 1));
  workers_[index].reset();
  workers_[index] = launch();
  return *workers_[index];
}

void Session::fill(Channel& channel, const Trial& trial) const {
  Request& request = channel.request = {};
  request.is_pool = is_pool_;
  request.real_time = engine_ == Engine::native;
  // A schedule on real threads cannot be run again, so it is explained the first time.
  request.explain = trial.explain || request.real_time;
  request.wanted = settings_.wanted;
  request.strategy = settings_.strategy;
  request.target = trial.target;
  request.guided = trial.follow ? trial.guided : 0;
  request.keep_decisions = trial.keep_decisions;
  request.owes_schedules = trial.owes_schedules && !request.real_time;
  request.follow = trial.follow.value_or(scheduler::Follow::prefix);
  request.races_to_skip = trial.races_to_skip.value_or(0);
  request.step_budget = trial.step_budget;

  const auto put = [](const auto& from, auto& to) {
    std::ranges::copy(from, to.begin());
    return static_cast<std::uint32_t>(from.size());
  };
  put(pools_, channel.pools);
  request.decision_count = put(trial.guide, channel.guide);
  request.unit_count = put(trial.units, channel.units);
  request.known_key_count = put(knowledge.keys, channel.known_keys);
  if (!trial.races_to_skip)
    request.ignored_race_count = put(knowledge.races, channel.ignored_races);
}

void Session::start(WorkerProcess& worker, const Trial& trial) const {
  fill(worker.channel(), trial);
  worker.start_request();
}

std::optional<Failure> Session::collect(WorkerProcess& worker) {
  const Channel& channel = worker.channel();
  fence_seen_ = fence_seen_ || channel.fence_seen;
  const Response& response = channel.response;
  if (worker.state() != WorkerProcess::State::idle || response.answer != Answer::failure) {
    return std::nullopt;
  }
  Unit unit = channel.units.at(response.unit);
  unit.exhaustive = unit.leaves_track = false;
  unit.rules.program_seed = response.program_seed;
  return Failure{unit,
                 {channel.taken.begin(), channel.taken.begin() + response.decision_count},
                 response.symptoms};
}

std::optional<Failure> Session::run(WorkerProcess& worker, const Trial& trial) {
  start(worker, trial);
  await(worker);
  return collect(worker);
}

std::optional<Failure> Session::try_once(const Trial& trial) {
  WorkerProcess& first = worker(0);
  std::optional<Failure> failure = run(first, trial);
  const Response& response = first.channel().response;
  if (first.was_killed_by_supervisor()) throw EngineGaveUp("its worker " + first.cause_of_death());
  if (response.answer == Answer::not_judged)
    throw EngineGaveUp(why_not_judged(response.symptoms.outcome));
  return failure;
}

void Session::kill_if_stuck(WorkerProcess& worker, Seconds limit) {
  if (!worker.is_working() || worker.silence() <= limit) return;
  worker.kill(
      fmt::format("was still in one run of the code after {:.1f} s", worker.silence().count()));
}

void Session::await(WorkerProcess& worker) const {
  // After Ctrl-C there is still a moment to confirm what has been found.
  constexpr Seconds kPatienceWhenStopping(1);
  while (worker.is_working()) {
    WorkerProcess::await_any(std::array{&worker});
    kill_if_stuck(worker, stop_requested() ? kPatienceWhenStopping : settings_.patience);
  }
}

std::string why_not_judged(const scheduler::Outcome& outcome) {
  const std::string detail = outcome.detail.data();
  return outcome.ending == scheduler::Ending::limit ? "a schedule reached a limit: " + detail
                                                    : "its model does not cover " + detail;
}

}  // namespace poolcheck::stress
