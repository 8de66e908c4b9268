// Reads-from fuzzing (Wolff, Shi, Duck, Mathur and Roychoudhury, ASPLOS 2024). A wish says that the
// read at one place should, or should not, see the write at another. A schedule is steered by a few
// wishes; a set that shows a new pair of places is kept and mutated. A lock reads and writes.
#include <array>
#include <bitset>

#include "strategies/pos.hpp"
#include "strategies/profile.hpp"

namespace poolcheck::scheduler {
namespace {

bool is_read(OperationKind kind) {
  using enum OperationKind;
  return kind == load || kind == update || kind == lock || kind == try_lock || kind == read_lock ||
         kind == acquire || kind == access;
}

bool is_write(OperationKind kind) {
  using enum OperationKind;
  return kind == store || kind == update || kind == lock || kind == try_lock || kind == post ||
         kind == access;
}

class Rff final : public Pos {
  struct Wish {
    std::uintptr_t address;
    Site write;  // 0: the initial value.
    Site read;
    bool wanted;
  };

  struct Wishes {
    std::array<Wish, 4> list;
    std::uint32_t count;
  };

  enum Tier { kHeldBack, kIndifferent, kUrged };
  static constexpr std::size_t kPairBits = 1 << 13;

  void forget() override {
    if (kept_count_ != 0) seen_pairs_.reset();
    kept_count_ = 0;
  }

  void begin(const Plan& plan) override {
    Pos::begin(plan);
    observes_ = true;
    new_pair_count_ = 0;
    wishes_ = {};
    if (kept_count_ != 0 && !random_.one_in(4)) {
      wishes_ = kept_[random_.below(std::min<std::uint32_t>(kept_count_, kept_.size()))];
    }
    mutate();
    open_ = wishes_;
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

  // Draws places, not events, so that one thread's read counts as much as that of a hundred.
  void add_wish() {
    const Event* read = draw_place([](const Event& event) { return is_read(event.kind); });
    if (read == nullptr) return;
    const Event* write = draw_place(
        [&](const Event& event) { return event.address == read->address && is_write(event.kind); });
    const Site source = write == nullptr || random_.one_in(3) ? 0 : write->site;
    wishes_.list[wishes_.count++] = {read->address, source, read->site, !random_.one_in(4)};
  }

  template <class Filter>
  const Event* draw_place(Filter filter) {
    const std::uint64_t salt = random_.next();
    const Event* best = nullptr;
    std::uint64_t best_rank = 0;
    for (const Event& event : profile.events()) {
      const std::uint64_t rank = filter(event) ? mix(salt, event.site ^ event.address << 16) : 0;
      if (rank > best_rank) {
        best_rank = rank;
        best = &event;
      }
    }
    return best;
  }

  [[nodiscard]] Tier tier_of(const Operation& operation) const {
    Tier tier = kIndifferent;
    if (operation.object == nullptr) return tier;
    for (const Wish& wish : std::span(open_.list.data(), open_.count)) {
      if (operation.object->address != wish.address) continue;
      const bool ready = (operation.object->changed_by == wish.write) == wish.wanted;
      if (operation.site == wish.read) {
        if (!ready) return kHeldBack;
        tier = kUrged;
      } else if (is_write(operation.kind)) {
        const bool makes_ready = (operation.site == wish.write) == wish.wanted;
        if (ready && !makes_ready) return kHeldBack;
        if (!ready && makes_ready) tier = kUrged;
      }
    }
    return tier;
  }

  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& previous) override {
    return pick_by_tier(options, previous,
                        [&](const Thread& thread) { return tier_of(thread.pending); });
  }

  void observe(const Thread& chosen) override {
    const Operation& operation = chosen.pending;
    if (operation.object == nullptr) return;
    if (is_read(operation.kind)) {
      const std::size_t pair = mix(operation.object->changed_by, operation.site) % kPairBits;
      if (!seen_pairs_[pair] && new_pair_count_ < new_pairs_.size()) {
        new_pairs_[new_pair_count_++] = static_cast<std::uint16_t>(pair);
      }
      retire_granted(operation);
    }
    if (is_write(operation.kind)) operation.object->changed_by = operation.site;
  }

  void retire_granted(const Operation& read) {
    for (std::uint32_t i = open_.count; i-- > 0;) {
      const Wish& wish = open_.list[i];
      if (wish.wanted && wish.read == read.site && wish.address == read.object->address &&
          wish.write == read.object->changed_by) {
        open_.list[i] = open_.list[--open_.count];
      }
    }
  }

  void on_spin(const Thread& /*thread*/) override {
    if (open_.count != 0) --open_.count;
  }

  void end() override {
    if (new_pair_count_ == 0) return;
    for (const std::uint16_t pair : std::span(new_pairs_.data(), new_pair_count_)) {
      seen_pairs_[pair] = true;
    }
    kept_[kept_count_++ % kept_.size()] = wishes_;
  }

  Wishes wishes_{};
  Wishes open_{};  // Those of this schedule that still steer it.
  std::array<Wishes, 64> kept_{};
  std::uint32_t kept_count_ = 0;
  std::bitset<kPairBits> seen_pairs_;
  std::array<std::uint16_t, 256> new_pairs_{};
  std::uint32_t new_pair_count_ = 0;
};
constinit Rff rff;

}  // namespace

Strategy& rff_strategy() { return rff; }

}  // namespace poolcheck::scheduler
