#include "core/choices.hpp"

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

constinit ReservedVector<Decision, kMaxDecisions, Sharing::with_children> decision_log;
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

Thread& log_runner(Thread& chosen, const Thread& previous) {
  const bool preempts = (&chosen != &previous) & would_preempt(previous);
  decision_log.push_back_unchecked(
      {chosen.identity, ChoiceKind::thread, chosen.pending.kind, preempts});
  return chosen;
}

}  // namespace

bool would_preempt(const Thread& previous) {
  constexpr auto kWilling =
      1U << static_cast<int>(OperationKind::yield) | 1U << static_cast<int>(OperationKind::spin);
  return (~kWilling >> static_cast<int>(previous.pending.kind) &
          static_cast<unsigned>(run.enabled.contains(previous.id))) != 0;
}

Thread& choose_runner(Thread& self) {
  require_room_in_log();
  ThreadSet options = run.enabled;
  options.insert(run.restless);
  return log_runner(threads[choose({ChoiceKind::thread, self, &options, 0})], self);
}

bool choices_are_routine() {
  return !script.is_active() && run.slots <= ThreadSet::kWordBits &&
         decision_log.size() + kRoutineDecisions < kMaxDecisions;
}

Thread& choose_routine_runner(Thread& self) {
  static constinit ThreadSet options;
  const std::uint64_t word = run.enabled.first_word() | run.restless.first_word();
  options.set_first_word(word);
  return log_runner(current_strategy->choose_runner(options, (word & (word - 1)) == 0, self), self);
}

Thread& choose_among_waiters(Thread& self, const ThreadSet& waiters) {
  Thread& chosen = threads[choose({ChoiceKind::waiter, self, &waiters, 0})];
  log_decision({chosen.identity, ChoiceKind::waiter, chosen.pending.kind, false});
  return chosen;
}

[[gnu::noinline]] std::uint32_t choose_value(Thread& self, ChoiceKind kind, std::uint32_t count) {
  if (!run.past_checkpoint || (is_being_fair() && kind != ChoiceKind::patience)) return 0;
  const std::uint32_t value = choose({kind, self, nullptr, count});
  if (value != 0) note_observed(self, mix(value, static_cast<std::uint64_t>(kind)));
  log_decision({value, kind, self.pending.kind, false});
  return value;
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
