#include "core/choices.hpp"

#include "core/decision_log.hpp"
#include "core/ending.hpp"
#include "core/fairness.hpp"
#include "core/fingerprint.hpp"
#include "core/grain.hpp"
#include "core/plain_access.hpp"
#include "core/racy_places.hpp"
#include "core/script.hpp"
#include "poolcheck/scheduler/host.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {
namespace {

constinit Script script;
Strategy* current_strategy = nullptr;
bool is_first_of_search = false;
bool batch_allows_coarse = false;

[[gnu::noinline]] std::uint32_t choose_by_script(const Choice& choice) {
  const auto scripted = script.next(choice);
  set_access_alarm(script.next_access_step().budget);
  if (scripted) {
    ++run.outcome.decisions_followed;
    return *scripted;
  }
  if (script.follow() == Follow::exact) {
    // Unless a decision says otherwise, a load reads the newest store. So a recording outlives a
    // memory model that left the load no choice.
    if (choice.kind == ChoiceKind::store) return 0;
    end_schedule(Ending::diverged);
  }
  if (script.follow() == Follow::prefix) return current_strategy->choose(choice);
  if (choice.threads == nullptr) return 0;
  if (choice.kind == ChoiceKind::waiter) return choice.threads->first();
  return run.enabled.contains(choice.asker.id) ? choice.asker.id : run.enabled.first();
}

std::uint32_t choose(const Choice& choice) {
  if (script.is_active()) [[unlikely]] {
    return choose_by_script(choice);
  }
  return current_strategy->choose(choice);
}

// Routine steps are logged unchecked. This is more than a run of them can decide.
constexpr std::size_t kRoutineDecisions = 1 << 14;

void require_room_in_log() {
  if (decision_log.full()) [[unlikely]] {
    end_schedule(Ending::limit, "a schedule took more than 16,000,000 decisions");
  }
}

void log_decision(const Decision& decision) {
  require_room_in_log();
  decision_log.push_back_unchecked(decision);
}

[[gnu::noinline]] std::uint32_t choose_value_by_every_rule(Thread& self, ChoiceKind kind,
                                                           std::uint32_t count) {
  if (!run.past_checkpoint || (is_being_fair() && kind != ChoiceKind::patience)) return 0;
  const std::uint32_t value = choose({kind, self, nullptr, count});
  if (value != 0) note_observed(self, mix(value, static_cast<std::uint64_t>(kind)));
  log_decision({value, kind, self.pending.kind, false});
  return value;
}

}  // namespace

Thread& choose_runner(Thread& self) {
  require_room_in_log();
  const ThreadSet* options = &run.enabled;
  if (!run.restless.empty()) {
    static constinit ThreadSet with_restless;
    with_restless = run.enabled;
    with_restless.insert(run.restless);
    options = &with_restless;
  }
  Thread& chosen = threads[choose({ChoiceKind::thread, self, options, 0})];
  log_runner(chosen, (&chosen != &self) & would_preempt(self));
  return chosen;
}

bool choices_are_routine() {
  return run.past_checkpoint && !script.is_active() && run.slots <= kMostRoutineThreads &&
         decision_log.size() + kRoutineDecisions < kMaxDecisions;
}

Thread& choose_among_waiters(Thread& self, const ThreadSet& waiters) {
  Thread& chosen = threads[choose({ChoiceKind::waiter, self, &waiters, 0})];
  log_decision({chosen.identity, ChoiceKind::waiter, chosen.pending.kind, false});
  return chosen;
}

std::uint32_t choose_value(Thread& self, ChoiceKind kind, std::uint32_t count) {
  if (run.steps >= run.routine_until || current_strategy->may_disturb(kind)) {
    return choose_value_by_every_rule(self, kind, count);
  }
  decision_log.push_back_unchecked({0, kind, self.pending.kind, false});
  return 0;
}

bool choose_access_step(std::uintptr_t address) {
  if (is_being_fair() || run.live == 1 || decision_log.full()) return false;
  if (script.is_active()) {
    if (run.unseen_turns < script.next_access_step().unseen_turns) return false;
    script.take_access_step();
    ++run.outcome.decisions_followed;
    set_access_alarm(0);
  } else if (!is_racy_place(address)) {
    return false;
  }
  static_assert(kAccessesPerTurn < 1 << AccessPosition::kBudgetBits);
  const AccessPosition position{run.unseen_turns, run.access_budget + 1};
  log_decision({position.value(), ChoiceKind::access, OperationKind::access, false});
  return true;
}

void report_spinner(const Thread& thread) {
  if (run.past_checkpoint) current_strategy->on_spin(thread);
}

void begin_choices(const Plan& plan) {
  script.load(plan.decisions, plan.follow);  // First: they may be the log's own.
  decision_log.resize(0);
  current_strategy = &begin_strategy(plan);
  if (plan.index == 0) batch_allows_coarse = false;
  run.is_coarse = script.is_active() ? script.take_grain() == Grain::coarse : batch_allows_coarse;
  if (run.is_coarse) {
    run.outcome.decisions_followed += script.is_active() ? 1 : 0;
    log_decision({1, ChoiceKind::grain, OperationKind::start, false});
  }
  is_first_of_search = plan.index == 0 && plan.strategy < StrategyKind::exhaustive;
  const bool knows_races = begin_racy_places(plan.index == 0) && !script.is_active() &&
                           plan.strategy < StrategyKind::exhaustive;
  set_access_alarm(knows_races ? kAccessesPerTurn : script.next_access_step().budget);
}

void forbid_coarse_grain() {
  if (script.took_coarse_grain())
    end_schedule(Ending::limit, "a spin that needs --memory-checks on to judge");
  batch_allows_coarse = false;
}

bool has_unfollowed_decisions() { return script.follow() == Follow::exact && !script.is_used_up(); }

void end_choices() {
  end_strategy(*current_strategy);
  commit_racy_places();
  batch_allows_coarse = (batch_allows_coarse || is_first_of_search) && !run.needs_fine_grain;
}

void set_decision_count(std::size_t count) { decision_log.resize(count); }

std::span<const Decision> decisions() { return {decision_log.begin(), decision_log.size()}; }

}  // namespace poolcheck::scheduler
