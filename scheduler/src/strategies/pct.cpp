// Probabilistic concurrency testing (Burckhardt et al., ASPLOS 2010). Threads have random
// priorities and the highest runs; at a few random steps the running thread drops to the bottom.
#include <algorithm>
#include <array>

#include "core/decision_log.hpp"
#include "strategies/profile.hpp"
#include "strategies/ranks.hpp"
#include "strategies/routine_turn.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {
namespace {

class Pct : public Strategy {
 protected:
  static constexpr std::uint32_t kMostChanges = 5;
  static constexpr std::uint32_t kFirstDemoted = kRankLimit / 2;

  void begin(const Plan& /*plan*/) override {
    constexpr std::uint32_t kGuessedLength = 64;
    const auto length = static_cast<std::uint32_t>(profile.events().size());
    const std::uint32_t count = 1 + random_.below(kMostChanges);
    for (std::uint32_t i = 0; i < changes_.size(); ++i) {
      changes_[i] = i < count ? random_.below(length != 0 ? length : kGuessedLength) : ~0U;
    }
    next_change_ = std::ranges::min(changes_);
    forget_ranks();
  }

  ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    rank_new_threads();
    if (decision_log.size() >= next_change_) {
      *std::ranges::min_element(changes_) = ~0U;
      next_change_ = std::ranges::min(changes_);
      on_spin(previous);
    } else if (previous.pending.kind == OperationKind::yield && random_.one_in(8)) {
      on_spin(previous);
    }
    return first_by_rank(options, [this](std::size_t octet) { return lanes_of(ranks_, octet); });
  }

  void on_spin(const Thread& thread) override {
    if (bottom_ == kRankLimit) forget_ranks();
    rank_new_threads();
    ranks_[thread.id] = bottom_++;
  }

  void forget_ranks() {
    ranked_slots_ = 0;
    bottom_ = kFirstDemoted;
  }

  void rank_new_threads() {
    for (; ranked_slots_ < run.slots; ++ranked_slots_) {
      ranks_[ranked_slots_] = random_.below(kFirstDemoted);
    }
  }

  alignas(Lanes) std::array<std::uint16_t, kMaxThreads> ranks_{};
  std::array<std::uint32_t, kMostChanges> changes_{};  // Those still to come.
  std::uint32_t next_change_ = 0;
  std::uint32_t bottom_ = 0;
  ThreadId ranked_slots_ = 0;
};

}  // namespace

Strategy& pct_strategy() { return WithRoutineTurn<Pct>::instance; }

}  // namespace poolcheck::scheduler
