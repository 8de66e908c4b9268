#include "strategies/strategy.hpp"

#include "strategies/profile.hpp"

namespace poolcheck::scheduler {

void Strategy::start(const Plan& plan) {
  random_ = Random(mix(plan.seed, plan.index));
  temperament_ = random_.next();
  begin(plan);
  watches_ = observes_ || profile.is_recording();
}

std::uint32_t Strategy::choose(const Choice& choice) {
  if (choice.kind != ChoiceKind::thread) return pick_value(choice);
  return choose_runner(*choice.threads, choice.threads->has_one(), choice.asker).id;
}

Thread& Strategy::choose_runner(const ThreadSet& options, bool has_one, const Thread& previous) {
  Thread& chosen = threads[has_one ? options.first() : pick(options, previous)];
  if (watches_) watch(chosen);
  return chosen;
}

[[gnu::noinline]] void Strategy::watch(const Thread& chosen) {
  if (observes_) observe(chosen);
  profile.record(chosen);
}

[[gnu::noinline]] std::uint32_t Strategy::pick_value(const Choice& choice) {
  // Two bits for each kind of choice; at 0 it is always uneventful.
  const auto mood =
      static_cast<std::uint32_t>(temperament_ >> 2 * static_cast<int>(choice.kind)) & 3;
  switch (choice.kind) {
    case ChoiceKind::waiter: return choice.threads->at(random_.below(choice.threads->size()));
    case ChoiceKind::timeout: {
      // A loop that gives up after many short waits must not be starved into doing so.
      constexpr std::uint32_t kMostEarlyTimeouts = 8;
      return run.outcome.early_timeouts < kMostEarlyTimeouts && random_.below(4) < mood ? 1 : 0;
    }
    case ChoiceKind::spurious_wake: {
      constexpr std::uint32_t kMostSpuriousWakes = 4;
      return mood == 3 && run.outcome.spurious_wakes < kMostSpuriousWakes && random_.one_in(2) ? 1
                                                                                               : 0;
    }
    case ChoiceKind::weak_cas: return mood == 3 && random_.one_in(4) ? 1 : 0;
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
