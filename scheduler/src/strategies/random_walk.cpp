// A random walk. Some schedules switch threads at any step, others stay with one for a while.
#include "strategies/routine_turn.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {
namespace {

class RandomWalk : public Strategy {
 protected:
  void begin(const Plan& /*plan*/) override { mean_run_ = 1U << random_.below(4); }

  ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    if (options.contains(previous.id) && !random_.one_in(mean_run_)) return previous.id;
    return options.at(random_.below(options.size()));
  }

  std::uint32_t mean_run_ = 1;
};

}  // namespace

Strategy& random_strategy() { return WithRoutineTurn<RandomWalk>::instance; }

}  // namespace poolcheck::scheduler
