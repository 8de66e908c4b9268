// Serves the supervisor's requests. Between schedules it may use neither the heap nor stdio.
#include "worker/worker.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <string_view>

#include "poolcheck/properties/driver.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "poolcheck/scheduler/host.hpp"
#include "worker/hash.hpp"
#include "worker/known_failures.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

using scheduler::Ending;

Channel* the_channel = nullptr;
off_t output_before_checkpoint = 0;

[[noreturn]] void leave() {
  for (;;) syscall(SYS_exit_group, 0);
}

// Tells the supervisor that this is a worker, even if it never reaches its checkpoint.
__attribute__((constructor)) void announce_attachment() {
  if (std::getenv(scheduler::kControlVariable) == nullptr) return;
  const std::uint64_t size = sizeof(Channel);
  syscall(SYS_pwrite64, kChannelDescriptor, &size, sizeof size, offsetof(Channel, attached));
}

void open_channel() {
  void* memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                      kChannelDescriptor, 0);
  if (memory == MAP_FAILED) leave();
  the_channel = static_cast<Channel*>(memory);
  the_channel->attached = sizeof(Channel);
  for (const int descriptor : {kChannelDescriptor, kSocketDescriptor}) {
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  }
  output_before_checkpoint = lseek(STDOUT_FILENO, 0, SEEK_END);
}

// Answers the last request, or says that the worker is ready, and waits for the next.
void exchange_turns() {
  char token = 0;
  for (const long call : {SYS_write, SYS_read}) {
    long result = 0;
    do {
      result = syscall(call, kSocketDescriptor, &token, 1);
    } while (result < 0 && errno == EINTR);
    if (result != 1) leave();
  }
}

template <std::size_t kSize>
void count_members(std::uint32_t set, std::array<std::uint64_t, kSize>& counts, std::uint32_t by) {
  for (; set != 0; set &= set - 1) counts[std::countr_zero(set)] += by;
}

void add_schedule(Tally& tally, const scheduler::Outcome& outcome,
                  const properties::Judgement& judgement) {
  const std::uint32_t runs = 1 + channel().rounds_done;
  tally.schedules += runs;
  tally.steps += outcome.steps;
  tally.threads_started += outcome.threads_started;
  tally.fair_schedules += outcome.was_fair ? 1 : 0;
  count_members(judgement.exercised.bits, tally.exercised, runs);
  count_members(judgement.fired.bits, tally.fired, runs);
}

bool is_known(std::uint64_t key) {
  const std::span keys(channel().known_keys.data(), channel().request.known_key_count);
  return std::ranges::binary_search(keys, key);
}

void keep_decisions() {
  const std::span<const scheduler::Decision> taken = scheduler::decisions();
  std::ranges::copy(taken, channel().taken.begin());
  channel().response.decision_count = static_cast<std::uint32_t>(taken.size());
}

// Puts the first violation that the supervisor has asked for into the response.
bool report_violation(const Unit& unit, const scheduler::Outcome& outcome,
                      const properties::Judgement& judgement) {
  const Request& request = channel().request;
  Response& response = channel().response;
  std::uint32_t rank = 0;
  for (const properties::Violation& violation : judgement.violations()) {
    if (!request.wanted.contains(violation.invariant)) continue;
    Symptoms symptoms =
        symptoms_of(violation, outcome, judgement.fired, unit.scenario, channel().history);
    symptoms.instance = mix(symptoms.key, unit.seed, response.schedule, unit.bound);
    if (request.target.active
            ? !matches(request.target, symptoms) || rank++ < request.target.rank
            : is_known(symptoms.key) || is_known(symptoms.family) || is_known(symptoms.instance)) {
      continue;
    }
    keep_decisions();
    response.symptoms = symptoms;
    response.answer = Answer::failure;
    return true;
  }
  return false;
}

scheduler::Plan plan_for(const Unit& unit) {
  const Request& request = channel().request;
  scheduler::Plan plan;
  plan.rules = unit.rules;
  plan.strategy = unit.exhaustive ? scheduler::StrategyKind::exhaustive : request.strategy;
  plan.bound = unit.bound;
  plan.seed = unit.seed;
  plan.batch_size = unit.schedules;
  plan.follows_long_batches = unit.follows_long_units;
  plan.ignored_races = {channel().ignored_races.data(), request.ignored_race_count};
  // The shard that owns the unit ends up knowing its races, and passing over them.
  plan.races_to_skip = unit.scouts ? UINT32_MAX : request.races_to_skip;
  if (request.target.same_signature &&
      request.target.invariant == properties::Invariant::no_data_race) {
    plan.sought_race = {request.target.signature, request.target.race_site};
  }
  return plan;
}

void set_schedule(scheduler::Plan& plan, const Unit& unit, std::uint32_t schedule) {
  const Request& request = channel().request;
  const bool is_guided = schedule < request.guided;
  plan.index = is_guided ? schedule : schedule - request.guided;
  plan.follow = is_guided ? request.follow : scheduler::Follow::prefix;
  plan.decisions = {channel().guide.data(), is_guided ? request.decision_count : 0};
  plan.rules.program_seed = unit.rules.program_seed;
  // Strategies learn best from a program that stays the same, but a bug may need other random
  // numbers. So a long search takes the two in turns.
  constexpr std::uint32_t kTurnLength = 256;
  if (!request.target.active && !unit.exhaustive && schedule / kTurnLength % 2 == 1) {
    plan.rules.program_seed = mix(unit.rules.program_seed, schedule);
  }
}

const scheduler::Outcome& run_plan(const scheduler::Plan& plan) {
  channel().heartbeat.store(channel().heartbeat.load(std::memory_order_relaxed) + 1,
                            std::memory_order_relaxed);
  channel().history.claimed = 0;  // The program may fail before the driver starts.
  // Until something has failed, there are no causes to tell apart.
  channel().history.locates_drops =
      channel().request.target.active || channel().request.known_key_count > 0;
  channel().rounds_done = 0;
  channel().response.program_seed = plan.rules.program_seed;
  if (!channel().request.explain) return scheduler::run_schedule(plan);
  syscall(SYS_ftruncate, STDOUT_FILENO, output_before_checkpoint);
  return scheduler::explain_schedule(plan, channel().trace);
}

properties::Judgement judge_schedule(const Unit& unit, const scheduler::Outcome& outcome) {
  if (outcome.ending == Ending::pruned) return {};
  if (!channel().request.is_pool) return judge_program(outcome);
  return properties::judge(channel().pools[unit.variant], unit.scenario, channel().history,
                           outcome);
}

void leave_track(const scheduler::Outcome& outcome, const properties::Judgement& judgement) {
  Track& track = channel().tracks[channel().response.unit];
  const bool is_clean = outcome.ending == Ending::exited && judgement.violation_count == 0;
  track.length =
      is_clean && outcome.steps <= track.steps.size() ? scheduler::copy_footprints(track.steps) : 0;
}

// Returns the signature of the livelock that the schedule seems to end in, or 0.
std::uint64_t glance_at(scheduler::Plan plan) {
  plan.rules.livelock_steps = KnownFailures::kGlanceSteps;
  const scheduler::Outcome& outcome = run_plan(plan);
  return outcome.ending == Ending::livelock ? outcome.signature : 0;
}

// Returns false if the request ends here.
bool run_unit(const Unit& unit) {
  const Request& request = channel().request;
  Response& response = channel().response;
  const bool may_abandon = !request.target.active && !unit.exhaustive;
  KnownFailures known;
  scheduler::Plan plan = plan_for(unit);
  response.in_progress.scenarios = request.is_pool && !unit.scouts ? 1 : 0;
  for (response.schedule = 0; response.schedule < unit.schedules; ++response.schedule) {
    const bool has_begun = response.unit > 0 || response.schedule > 0;
    if ((has_begun && channel().stop.load(std::memory_order_relaxed)) ||
        response.finished.steps + response.in_progress.steps >= request.step_budget) {
      return false;
    }
    set_schedule(plan, unit, response.schedule);
    const std::uint64_t glimpse = known.calls_for_glance() ? glance_at(plan) : 0;
    if (known.recognises(glimpse)) {
      ++response.in_progress.schedules;
      continue;
    }
    const scheduler::Outcome& outcome = run_plan(plan);
    response.symptoms.outcome = outcome;
    if (request.describe) return false;
    if (request.keep_decisions) keep_decisions();
    const properties::Judgement judgement = judge_schedule(unit, outcome);
    if (unit.leaves_track && response.schedule == 0) leave_track(outcome, judgement);
    if (unit.scouts) return true;
    if (outcome.ending == Ending::limit || outcome.ending == Ending::unsupported) {
      response.in_progress.steps += outcome.steps;
      if (request.target.active) return true;
      response.answer = Answer::not_judged;
      return false;
    }
    add_schedule(response.in_progress, outcome, judgement);
    if (report_violation(unit, outcome, judgement)) return false;
    if (outcome.exhausted) {
      ++response.in_progress.exhausted_units;
      break;
    }
    const bool cut_short = judgement.violation_count > 0 && outcome.ending != Ending::exited;
    if (!cut_short || !may_abandon) continue;
    known.add(outcome, glimpse);
    if (known.are_too_many(request)) {
      response.in_progress.skipped_schedules = unit.schedules - response.schedule - 1;
      break;
    }
  }
  return true;
}

void serve_request() {
  if (channel().request.debug) {
    scheduler::Plan plan = plan_for(channel().units[0]);
    set_schedule(plan, channel().units[0], 0);
    scheduler::debug_schedule(plan, channel().request.stop_step, channel().trace);
  }
  Response& response = channel().response;
  for (; response.unit < channel().request.unit_count; ++response.unit) {
    if (!run_unit(channel().units[response.unit])) return;
    response.finished += response.in_progress;
    response.in_progress = {};
  }
}

// Inside a schedule, because static constructors may come after the checkpoint.
void describe_pools() {
  channel().pool_count = static_cast<std::uint32_t>(properties::variant_count());
  for (std::uint32_t variant = 0; variant < channel().pool_count; ++variant) {
    channel().pools[variant] = properties::describe_variant(variant);
  }
}

void drive_pool() {
  const Unit& unit = channel().units[channel().response.unit];
  const auto timing =
      channel().request.real_time ? properties::Timing::real : properties::Timing::controlled;
  for (;; ++channel().rounds_done) {
    properties::drive(unit.variant, unit.scenario, timing, channel().history);
    // The host judges the last round, or the first that went wrong.
    if (channel().rounds_done + 1 >= unit.rounds || channel().stop ||
        properties::judge(channel().pools[unit.variant], unit.scenario, channel().history, {})
                .violation_count > 0) {
      return;
    }
  }
}

}  // namespace

Channel& channel() { return *the_channel; }

void serve_as_pool() {
  scheduler::checkpoint();
  if (the_channel == nullptr || !channel().request.is_pool) {
    constexpr std::string_view kAdvice = "This drives a pool. Run it through `poolcheck check`.\n";
    syscall(SYS_write, STDERR_FILENO, kAdvice.data(), kAdvice.size());
    _exit(2);
  }
  if (channel().request.describe) {
    describe_pools();
  } else {
    drive_pool();
  }
  scheduler::finish(0);
}

// The linker puts this in place of main() in a pool's worker.
extern "C" __attribute__((visibility("default"))) int __wrap_main() { serve_as_pool(); }

}  // namespace poolcheck::stress

void poolcheck::scheduler::host_main() {
  stress::open_channel();
  stress::Channel& channel = stress::channel();
  if (const char* reason = obstacle()) {
    std::string_view(reason).copy(channel.obstacle.data(), channel.obstacle.size() - 1);
  }
  list_modules(channel.trace);
  for (;;) {
    stress::exchange_turns();
    stress::serve_request();
  }
}
