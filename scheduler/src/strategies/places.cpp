// Priorities by place in the code. Every thread that reaches a low place waits there together, so
// one thread can overtake a hundred as easily as it overtakes one.
#include "strategies/pos.hpp"

namespace poolcheck::scheduler {
namespace {

class Places final : public Pos {
  void begin(const Plan& plan) override {
    Pos::begin(plan);
    salt_ = random_.next() | 1;
    // Either all places are ranked, or a few are held back and the rest are level.
    holds_few_ = random_.one_in(2);
  }

  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    return pick_by_tier(options, previous, [&](const Thread& thread) {
      const auto rank = static_cast<std::uint16_t>(
          mix(salt_, thread.pending.site + static_cast<Site>(thread.pending.kind)));
      constexpr std::uint16_t kLevel = 0x10000 / 5;
      return holds_few_ ? std::min(rank, kLevel) : rank;
    });
  }

  void on_spin(const Thread& /*thread*/) override { salt_ = random_.next(); }

  std::uint64_t salt_ = 0;
  bool holds_few_ = false;
};
constinit Places places;

}  // namespace

Strategy& places_strategy() { return places; }

}  // namespace poolcheck::scheduler
