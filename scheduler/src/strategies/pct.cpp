// Probabilistic concurrency testing (Burckhardt et al., ASPLOS 2010). Threads have random
// priorities and the highest runs; at a few random steps the running thread drops to the bottom.
#include <algorithm>
#include <array>

#include "poolcheck/scheduler/host.hpp"
#include "strategies/profile.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {
namespace {

class Pct final : public Strategy {
  static constexpr std::uint32_t kMostChanges = 5;
  static constexpr std::uint32_t kLowestInitial = 1U << 31;

  void begin(const Plan& /*plan*/) override {
    constexpr std::uint32_t kGuessedLength = 64;
    const auto length = static_cast<std::uint32_t>(profile.events().size());
    const std::uint32_t count = 1 + random_.below(kMostChanges);
    for (std::uint32_t i = 0; i < changes_.size(); ++i) {
      changes_[i] = i < count ? random_.below(length != 0 ? length : kGuessedLength) : ~0U;
    }
    std::sort(changes_.begin(), changes_.end());
    next_change_ = 0;
    ranked_slots_ = 0;
    led_ = {};
    bottom_ = kLowestInitial;
  }

  ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    rank_new_threads();
    if (decisions().size() >= changes_[next_change_]) {
      ++next_change_;
      on_spin(previous);
    } else if (previous.pending.kind == OperationKind::yield && random_.one_in(8)) {
      on_spin(previous);
    }
    // The best of a set is also the best of any part of it that it belongs to.
    const bool is_crowd = run.slots > kCrowd && options.size() > kCrowd;
    if (is_crowd && options.contains(leader_) && led_.includes(options)) return leader_;
    std::uint64_t best = 0;
    for (const ThreadId id : options)
      best = std::max(best, std::uint64_t{priorities_[id]} << 16 | id);
    if (is_crowd) {
      leader_ = static_cast<ThreadId>(best);
      led_ = options;
    }
    return static_cast<ThreadId>(best);
  }

  void on_spin(const Thread& thread) override {
    rank_new_threads();
    priorities_[thread.id] = --bottom_;
    if (run.slots > kCrowd) led_ = {};
  }

  void rank_new_threads() {
    for (; ranked_slots_ < run.slots; ++ranked_slots_) {
      priorities_[ranked_slots_] = kLowestInitial + random_.below(kLowestInitial);
    }
  }

  std::array<std::uint32_t, kMaxThreads> priorities_{};
  std::array<std::uint32_t, kMostChanges + 1> changes_{};  // Sorted; the last is never reached.
  std::uint32_t next_change_ = 0;
  std::uint32_t bottom_ = 0;
  ThreadId ranked_slots_ = 0;
  ThreadId leader_ = 0;
  ThreadSet led_;
};
constinit Pct pct;

}  // namespace

Strategy& pct_strategy() { return pct; }

}  // namespace poolcheck::scheduler
