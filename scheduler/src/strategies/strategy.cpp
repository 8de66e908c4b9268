#include "strategies/strategy.hpp"

#include "strategies/profile.hpp"

namespace poolcheck::scheduler {

void Strategy::start(const Plan& plan) {
  random_ = Random(mix(plan.seed, plan.index));
  temperament_ = static_cast<std::uint32_t>(random_.next());
  begin(plan);
}

std::uint32_t Strategy::choose(const Choice& choice) {
  if (choice.kind != ChoiceKind::thread) return pick_value(choice);
  const ThreadSet& options = *choice.threads;
  const Thread& chosen = threads[options.has_one() ? options.first() : pick(options, choice.asker)];
  observe(chosen);
  profile.record(chosen);
  return chosen.id;
}

[[gnu::noinline]] std::uint32_t Strategy::pick_value(const Choice& choice) {
  if (choice.kind != ChoiceKind::waiter && !may_disturb(choice.kind)) return 0;
  const std::uint32_t mood = mood_for(choice.kind);
  switch (choice.kind) {
    case ChoiceKind::waiter: return choice.threads->at(random_.below(choice.threads->size()));
    case ChoiceKind::timeout: {
      // A loop that gives up after many short waits must not be starved into doing so.
      constexpr std::uint32_t kMostEarlyTimeouts = 8;
      return run.outcome.early_timeouts < kMostEarlyTimeouts && random_.below(4) < mood ? 1 : 0;
    }
    case ChoiceKind::spurious_wake: {
      constexpr std::uint32_t kMostSpuriousWakes = 4;
      return run.outcome.spurious_wakes < kMostSpuriousWakes && random_.one_in(2) ? 1 : 0;
    }
    case ChoiceKind::weak_cas: return random_.one_in(4) ? 1 : 0;
    case ChoiceKind::store:
      return random_.below(4) < mood ? 1 + random_.below(choice.count - 1) : 0;
    case ChoiceKind::patience: {
      const std::uint32_t level = random_.one_in(4) ? (random_.one_in(8) ? 2 : 1) : 0;
      return level + kPatienceLevels * random_.below(choice.count / kPatienceLevels);
    }
    case ChoiceKind::thread:
    case ChoiceKind::grain:
    case ChoiceKind::access: break;
  }
  return 0;
}

}  // namespace poolcheck::scheduler
