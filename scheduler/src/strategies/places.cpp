// Priorities by place in the code. Every thread that reaches a late place waits there together, so
// one thread can overtake a hundred as easily as it overtakes one.
#include "strategies/pos.hpp"
#include "strategies/routine_turn.hpp"

namespace poolcheck::scheduler {
namespace {

class Places : public Pos {
 protected:
  void begin(const Plan& plan) override {
    Pos::begin(plan);
    shuffle();
    // Either all places are ranked, or a few are held back and the rest are level.
    lowest_tier_ = in_all_lanes(random_.one_in(2) ? 0x100 * 4 / 5 : 0);
  }

  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier<8>(options, [this](std::size_t octet) {
      Lanes hash = (lanes_of(announcements.places, octet) ^ offset_) * factor_;
      hash = (hash ^ hash >> 8) * 0x9e37 >> 8;
      return hash > lowest_tier_ ? hash : lowest_tier_;
    });
  }

  void on_spin(const Thread& thread) override {
    Pos::on_spin(thread);
    shuffle();
  }

  void shuffle() {
    const std::uint64_t salt = random_.next();
    offset_ = in_all_lanes(static_cast<std::uint16_t>(salt));
    factor_ = in_all_lanes(salt >> 48 | 1);
  }

  Lanes offset_{};
  Lanes factor_{};
  Lanes lowest_tier_{};
};

}  // namespace

Strategy& places_strategy() { return WithRoutineTurn<Places>::instance; }

}  // namespace poolcheck::scheduler
