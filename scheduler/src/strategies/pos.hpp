// Partial-order sampling (Yuan, Yang and Gu, CAV 2018). Each announced operation draws a lot and
// the lowest runs; those that conflict with it then draw again.
#pragma once

#include <algorithm>
#include <cstdint>

#include "strategies/ranks.hpp"
#include "strategies/strategy.hpp"

namespace poolcheck::scheduler {

class Pos : public Strategy {
 public:
  constexpr Pos() = default;

 protected:
  ~Pos() = default;

  void begin(const Plan& /*plan*/) override {
    dice_ = Lanes(_mm_set_epi64x(static_cast<long long>(random_.next()),
                                 static_cast<long long>(random_.next())));
  }

  ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier<0>(options, [](std::size_t) { return Lanes{}; });
  }

  // Or the worst of lots would lose to a spinner for ever.
  void on_spin(const Thread& /*thread*/) override {
    std::fill_n(announcements.lots.begin(), run.slots, 0);
  }

  // Samples among the options of the lowest tier. A tier has `Bits` bits.
  template <int Bits, class TiersOf>
  ThreadId pick_by_tier(const ThreadSet& options, TiersOf tiers_of) {
    // A load conflicts with any operation on its object but another load.
    const Lanes latest = in_all_lanes(announcements.latest);
    return first_by_rank(options, [=, this](std::size_t octet) {
      const Lanes differences = (lanes_of(announcements.keys, octet) ^ (latest & kObjectBits)) &
                                ((latest & kLoads) | kObjectBits);
      const Lanes tiers = tiers_of(octet);
      Lanes& lots = lanes_of(announcements.lots, octet);
      const Lanes drawn = where(equal(differences, Lanes{}) | equal(lots, Lanes{}), roll(), lots);
      lots = drawn;
      return tiers << (15 - Bits) | drawn >> (Bits + 1);
    });
  }

  static constexpr ObjectKey kObjectBits = 0xffff & ~kKeyFlags;

 private:
  // A linear congruential generator in each lane. Only the high bits are random enough, and only
  // they decide.
  Lanes roll() { return (dice_ = dice_ * 25173 + 13849) | 1; }

  Lanes dice_{};
};

}  // namespace poolcheck::scheduler
