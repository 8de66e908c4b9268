// Depth-first search of every schedule within a bound. A preemption uses one of the bound, and so
// does any other eventful choice; a switch when a thread blocks or yields is free.
//
// The reduction: a schedule is cut off where it reaches a state, by its fingerprint, that was
// reached before with the same thread running and no less of the bound left. Everything within the
// bound from there is explored from that earlier visit, so the cut loses no outcome.
#include "core/decision_log.hpp"
#include "core/ending.hpp"
#include "core/fingerprint.hpp"
#include "core/mapped.hpp"
#include "strategies/strategy.hpp"
#include "strategies/visited.hpp"

namespace poolcheck::scheduler {
namespace {

class Exhaustive final : public Strategy {
  struct Branch {
    std::uint32_t taken;
    std::uint32_t count;
  };

  void begin(const Plan& plan) override {
    if (plan.index == 0) {
      path_.clear();
      visited_.clear();
    }
    temperament_ = ~0U;  // Every kind of choice may be eventful.
    depth_ = 0;
    allowance_ = std::min(plan.bound, kMaxBound);
    reduces_ = plan.strategy == StrategyKind::exhaustive;
    if (reduces_) begin_fingerprint();
  }

  ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    const bool costs = would_preempt(previous);
    if (costs && allowance_ == 0) return previous.id;
    if (reduces_ && depth_ == path_.size() &&
        !visited_.add(mix(fingerprint(), costs ? previous.id : kNoThread), allowance_)) {
      end_schedule(Ending::pruned);
    }
    const std::uint32_t taken = branch(options.size());
    if (!costs) return options.at(taken);
    if (taken == 0) return previous.id;
    --allowance_;
    const ThreadId other = options.at(taken - 1);
    return other < previous.id ? other : options.at(taken);
  }

  std::uint32_t pick_value(const Choice& choice) override {
    if (choice.kind == ChoiceKind::waiter)
      return choice.threads->at(branch(choice.threads->size()));
    if (choice.kind == ChoiceKind::patience || allowance_ == 0) return 0;
    const std::uint32_t value = branch(choice.count);
    allowance_ -= value != 0 ? 1 : 0;
    return value;
  }

  std::uint32_t branch(std::uint32_t count) {
    if (depth_ == path_.size()) path_.push_back({0, count});
    const Branch& branch = path_[depth_++];
    if (branch.count != count) {
      end_schedule(Ending::unsupported, "input that changes from one schedule to the next");
    }
    return branch.taken;
  }

  void end() override {
    path_.resize(depth_);
    while (!path_.empty() && ++path_.back().taken == path_.back().count) path_.pop_back();
    run.outcome.exhausted = path_.empty();
  }

  ReservedVector<Branch, kMaxDecisions> path_;
  Visited visited_;
  std::size_t depth_ = 0;
  std::uint32_t allowance_ = 0;
  bool reduces_ = false;
};
constinit Exhaustive exhaustive;

}  // namespace

Strategy& exhaustive_strategy() { return exhaustive; }

}  // namespace poolcheck::scheduler
