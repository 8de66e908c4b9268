// Reads-from fuzzing (Wolff, Shi, Duck, Mathur and Roychoudhury, ASPLOS 2024). A wish says that the
// read at one place should, or should not, see the write at another. A schedule is steered by a few
// wishes; a set that shows a new pair of places is kept and mutated. A lock reads and writes.
#include <array>
#include <bitset>

#include "strategies/pos.hpp"
#include "strategies/profile.hpp"
#include "strategies/routine_turn.hpp"

namespace poolcheck::scheduler {
namespace {

class Rff : public Pos {
 protected:
  struct Wish {
    ObjectKey object;
    Place write;  // 0: the initial value.
    Place read;
    bool wanted;
  };

  struct Wishes {
    std::array<Wish, 4> list;
    std::uint32_t count;
  };

  // A wish that still steers this schedule, in every lane.
  struct OpenWish {
    Lanes object, write, read;
    Lanes wanted;
    Lanes ready;  // A read would now see what is wished.
  };

  static constexpr std::size_t kPairBits = 1 << 13;

  void forget() override {
    if (kept_count_ != 0) seen_pairs_.reset();
    kept_count_ = 0;
  }

  void begin(const Plan& plan) override {
    Pos::begin(plan);
    new_pair_count_ = 0;
    wishes_ = {};
    if (kept_count_ != 0 && !random_.one_in(4)) {
      wishes_ = kept_[random_.below(std::min<std::uint32_t>(kept_count_, kept_.size()))];
    }
    mutate();
    for (open_count_ = 0; open_count_ < wishes_.count; ++open_count_) {
      const Wish& wish = wishes_.list[open_count_];
      open_[open_count_] = {in_all_lanes(wish.object), in_all_lanes(wish.write),
                            in_all_lanes(wish.read), in_all_lanes(wish.wanted ? 0xffff : 0),
                            in_all_lanes(wish.wanted == (wish.write == 0) ? 0xffff : 0)};
    }
  }

  void mutate() {
    if (wishes_.count != 0 && random_.one_in(2)) {
      Wish& wish = wishes_.list[random_.below(wishes_.count)];
      if (random_.one_in(2)) {
        wish.wanted = !wish.wanted;
        return;
      }
      wish = wishes_.list[--wishes_.count];
    }
    for (int added = 0; added < 2 && wishes_.count < wishes_.list.size(); ++added) add_wish();
  }

  void add_wish() {
    const std::span<const Use> reads = profile.uses().reads();
    if (reads.empty()) return;
    const Use read = reads[random_.below(static_cast<std::uint32_t>(reads.size()))];
    Place source = 0;
    std::uint32_t candidates = 0;
    for (const Use write : profile.uses().writes()) {
      if (write.object == read.object && random_.one_in(++candidates)) source = write.place;
    }
    if (random_.one_in(3)) source = 0;
    wishes_.list[wishes_.count++] = {read.object, source, read.place, !random_.one_in(4)};
  }

  // The read is urged once it would see what is wished, and so is a write that brings that about.
  // Before that the read is held back, and after it a write that would spoil it.
  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier<2>(options, [this](std::size_t octet) {
      const Lanes keys = lanes_of(announcements.keys, octet);
      const Lanes places = lanes_of(announcements.places, octet);
      const Lanes writes = equal(keys & kKeyFlags, in_all_lanes(kWrites));
      Lanes urged{};
      Lanes held_back{};
      for (const OpenWish& wish : std::span(open_.data(), open_count_)) {
        const Lanes is_the_read = equal(places, wish.read);
        const Lanes makes_ready = equal(equal(places, wish.write), wish.wanted);
        const Lanes matters = equal(keys & kObjectBits, wish.object) &
                              (is_the_read | (writes & (makes_ready ^ wish.ready)));
        const Lanes helps = where(is_the_read, wish.ready, makes_ready);
        urged |= matters & helps;
        held_back |= matters & ~helps;
      }
      return (held_back & 2) | (~urged & 1);
    });
  }

  void observe(const Thread& chosen) override {
    Object& object = *chosen.pending.object;
    const Place place = chosen.pending.caption.place;
    const bool writes = (chosen.pending.caption.key & kWrites) != 0;
    if (is_read(chosen.pending.kind)) {
      const std::size_t pair = (object.changed_by * 0x9e37U ^ place) % kPairBits;
      if (!seen_pairs_[pair] && new_pair_count_ < new_pairs_.size()) {
        new_pairs_[new_pair_count_++] = static_cast<std::uint16_t>(pair);
      }
    } else if (!writes) {
      return;
    }
    if (writes) object.changed_by = place;
    for (std::uint32_t i = open_count_; i-- > 0;) {
      OpenWish& wish = open_[i];
      const Lanes concerns = equal(wish.object, in_all_lanes(object.key));
      const Lanes is_granted =
          concerns & wish.wanted & wish.ready & equal(wish.read, in_all_lanes(place));
      const Lanes ready = equal(equal(wish.write, in_all_lanes(object.changed_by)), wish.wanted);
      wish.ready = where(concerns, ready, wish.ready);
      if (is_granted[0] != 0) wish = open_[--open_count_];
    }
  }

  void on_spin(const Thread& thread) override {
    Pos::on_spin(thread);
    if (open_count_ != 0) --open_count_;
  }

  void end() override {
    if (new_pair_count_ == 0) return;
    for (const std::uint16_t pair : std::span(new_pairs_.data(), new_pair_count_)) {
      seen_pairs_[pair] = true;
    }
    kept_[kept_count_++ % kept_.size()] = wishes_;
  }

  Wishes wishes_{};
  std::array<OpenWish, std::tuple_size_v<decltype(Wishes::list)>> open_{};
  std::uint32_t open_count_ = 0;
  std::array<Wishes, 64> kept_{};
  std::uint32_t kept_count_ = 0;
  std::bitset<kPairBits> seen_pairs_;
  std::array<std::uint16_t, 256> new_pairs_{};
  std::uint32_t new_pair_count_ = 0;
};

}  // namespace

Strategy& rff_strategy() { return WithRoutineTurn<Rff>::instance; }

}  // namespace poolcheck::scheduler
