// Partial-order sampling (Yuan, Yang and Gu, CAV 2018). Each announced operation gets a random
// priority and the highest runs; those that conflict with it then draw again.
#pragma once

#include <array>
#include <cstdint>

#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {

class Pos : public Strategy {
 public:
  constexpr Pos() = default;

 protected:
  ~Pos() = default;

  void begin(const Plan& /*plan*/) override { drawn_slots_ = 0; }

  ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier(options, [](const Thread&) { return 0; });
  }

  // Samples among the options of the highest tier.
  template <class Tier>
  ThreadId pick_by_tier(const ThreadSet& options, Tier tier) {
    for (; drawn_slots_ < run.slots; ++drawn_slots_) draws_[drawn_slots_].operation = ~0U;
    std::uint64_t best = 0;
    for (const ThreadId id : options) {
      const Thread& thread = threads[id];
      Draw& draw = draws_[id];
      const bool stale =
          (draw.operation != thread.operations) | conflicts(thread.pending, run.latest);
      const auto fresh = static_cast<std::uint16_t>(random_.next());
      draw = {thread.operations, stale ? fresh : draw.priority};
      const std::uint64_t rank =
          static_cast<std::uint64_t>(tier(thread)) << 32 | std::uint64_t{draw.priority} << 16 | id;
      best = rank > best ? rank : best;
    }
    return static_cast<ThreadId>(best);
  }

 private:
  struct Draw {
    std::uint32_t operation;  // Which of the thread's operations it was made for.
    std::uint16_t priority;
  };

  // No short circuits: the outcome is random, so a branch on it would be mispredicted.
  static bool conflicts(const Operation& first, const Operation& second) {
    return static_cast<bool>(
        static_cast<int>(first.object == second.object) &
        static_cast<int>(first.object != nullptr) &
        static_cast<int>(first.kind != OperationKind::load || second.kind != OperationKind::load));
  }

  std::array<Draw, kMaxThreads> draws_{};
  ThreadId drawn_slots_ = 0;
};

}  // namespace poolcheck::scheduler
