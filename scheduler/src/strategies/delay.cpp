// Most bugs need one thread to be delayed for long just before it writes or locks. Each schedule
// holds back whoever reaches one such place, and a round gives every place its turn.
#include <bitset>

#include "strategies/pos.hpp"
#include "strategies/profile.hpp"
#include "strategies/routine_turn.hpp"

namespace poolcheck::scheduler {
namespace {

class Delay : public Pos {
 public:
  [[nodiscard]] bool is_in_first_round() const { return is_in_first_round_; }

 protected:
  void forget() override {
    has_had_turn_.reset();
    is_in_first_round_ = true;
  }

  void begin(const Plan& plan) override {
    Pos::begin(plan);
    // What a thread has loaded may be out of date by the time it writes, so such writes go first:
    // all those to one object together, then place by place.
    const Uses& uses = profile.uses();
    target_ = {awaiting_turn(uses.rewrites(), &Use::object), 0};
    if (target_.object == 0) target_.place = awaiting_turn(uses.rewrites(), &Use::place);
    if (target_.object == 0 && target_.place == 0)
      target_.place = awaiting_turn(uses.writes(), &Use::place);
    held_writes_ = in_all_lanes(target_.object != 0 ? target_.object | kWrites : kNoKey);
    held_place_ = in_all_lanes(target_.place);
  }

  // The name of any one of them, or 0.
  std::uint16_t awaiting_turn(std::span<const Use> uses, std::uint16_t Use::*name) {
    const std::size_t start = random_.below(static_cast<std::uint32_t>(uses.size()));
    for (const std::span<const Use> part : {uses.subspan(start), uses.first(start)}) {
      for (const Use use : part) {
        if (!has_had_turn_[bit_of(use.*name)]) return use.*name;
      }
    }
    return 0;
  }

  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier<1>(options, [this](std::size_t octet) {
      return (equal(lanes_of(announcements.keys, octet), held_writes_) |
              equal(lanes_of(announcements.places, octet), held_place_)) >>
             15;
    });
  }

  // The spinner may be waiting for the very thread that is held.
  void on_spin(const Thread& thread) override {
    Pos::on_spin(thread);
    held_writes_ = in_all_lanes(kNoKey);
    held_place_ = Lanes{};
  }

  void end() override {
    if (const std::uint16_t name = target_.object | target_.place; name != 0) {
      has_had_turn_[bit_of(name)] = true;
      return;
    }
    has_had_turn_.reset();
    is_in_first_round_ = false;
  }

  static constexpr std::size_t kBits = 4096;
  static std::size_t bit_of(std::uint16_t name) { return (name ^ name >> 12) % kBits; }

  Use target_{};  // An object or a place. Neither, once the round is over.
  Lanes held_writes_{};
  Lanes held_place_{};
  std::bitset<kBits> has_had_turn_;
  bool is_in_first_round_ = false;
};

}  // namespace

Strategy& delay_strategy() { return WithRoutineTurn<Delay>::instance; }
bool has_undelayed_places() { return WithRoutineTurn<Delay>::instance.is_in_first_round(); }

}  // namespace poolcheck::scheduler
