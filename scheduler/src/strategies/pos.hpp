// Partial-order sampling (Yuan, Yang and Gu, CAV 2018). Each announced operation gets a random
// priority and the highest runs; those that conflict with it then draw again.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {

class Pos : public Strategy {
 public:
  constexpr Pos() = default;

 protected:
  ~Pos() = default;

  void begin(const Plan& /*plan*/) override {
    drawn_slots_ = 0;
    samples_left_ = 0;
  }

  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    return pick_by_tier(options, previous, [](const Thread&) { return 0; });
  }

  // Samples among the options of the highest tier. `favourite` may have risen to a higher one.
  template <class Tier>
  ThreadId pick_by_tier(const ThreadSet& options, const Thread& favourite, Tier tier) {
    const ThreadId known_slots = drawn_slots_;
    for (; drawn_slots_ < run.slots; ++drawn_slots_) draws_[drawn_slots_].operation = ~0U;
    const auto rank_of = [&](ThreadId id) {
      const Thread& thread = threads[id];
      return static_cast<std::uint64_t>(tier(thread)) << 32 |
             std::uint64_t{priority_of(thread)} << 16 | id;
    };
    std::uint64_t best = 0;
    // In a crowd, a few threads stand for the rest until they fall short of the best tier that was
    // last seen. That keeps the cost of a step from growing with the crowd.
    const bool is_crowd = run.slots > kCrowd && options.size() > kCrowd;
    if (is_crowd && samples_left_ != 0) {
      --samples_left_;
      const std::uint64_t dice = random_.next();
      for (const ThreadId id : {favourite.id, static_cast<ThreadId>(known_slots % run.slots),
                                static_cast<ThreadId>((dice & 0xffff) * run.slots >> 16),
                                static_cast<ThreadId>((dice >> 48) * run.slots >> 16)}) {
        best = std::max(best, rank_of(options.first_from(id)));
      }
      if (best >> 32 >= crowd_tier_) return static_cast<ThreadId>(best);
    }
    for (const ThreadId id : options) best = std::max(best, rank_of(id));
    if (is_crowd) {
      crowd_tier_ = best >> 32;
      samples_left_ = options.size();
    }
    return static_cast<ThreadId>(best);
  }

 private:
  struct Draw {
    std::uint32_t operation;  // Which of the thread's operations it was made for.
    std::uint16_t priority;
  };

  std::uint16_t priority_of(const Thread& thread) {
    Draw& draw = draws_[thread.id];
    const int stale = static_cast<int>(draw.operation != thread.operations) |
                      static_cast<int>(conflicts(thread.pending, run.latest));
    const auto fresh = static_cast<std::uint16_t>(random_.next());
    draw = {thread.operations, stale != 0 ? fresh : draw.priority};
    return draw.priority;
  }

  // No short circuits: the outcome is random, so a branch on it would be mispredicted.
  static bool conflicts(const Operation& first, const Operation& second) {
    return static_cast<bool>(
        static_cast<int>(first.object == second.object) &
        static_cast<int>(first.object != nullptr) &
        static_cast<int>(first.kind != OperationKind::load || second.kind != OperationKind::load));
  }

  std::array<Draw, kMaxThreads> draws_{};
  ThreadId drawn_slots_ = 0;
  std::uint64_t crowd_tier_ = 0;
  std::uint32_t samples_left_ = 0;
};

}  // namespace poolcheck::scheduler
