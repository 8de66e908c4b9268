// Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, ASPLOS 2025). It selects
// the operations on one object and samples their interleavings uniformly: the next such operation
// goes to a thread drawn in proportion to how many it has left, and the others wait for it.
#include <algorithm>
#include <functional>
#include <utility>

#include "strategies/pos.hpp"
#include "strategies/profile.hpp"
#include "strategies/routine_turn.hpp"

namespace poolcheck::scheduler {
namespace {

class Surw : public Pos {
 protected:
  void begin(const Plan& plan) override {
    Pos::begin(plan);
    tickets_.clear();
    selected_ = 0;
    const auto events = profile.events();
    // An object that one thread keeps to itself has only one interleaving.
    for (int draws = 0; draws < 4 && !events.empty() && !is_shared(); ++draws) {
      selected_ = events[random_.below(static_cast<std::uint32_t>(events.size()))].address;
      tickets_.resize(events.size());
      std::size_t count = 0;
      for (const Event& event : events) {  // Without a branch, which would go either way.
        tickets_[count] = event.thread;
        count += event.address == selected_ ? 1 : 0;
      }
      tickets_.resize(count);
    }
    selected_key_ = in_all_lanes(key_of(selected_));
    draw_intended();
  }

  // Only when nothing else can run does a selected operation go out of turn.
  [[gnu::flatten]] ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    return pick_by_tier<1>(options, [this](std::size_t octet) {
      const Lanes ids = Lanes{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<ThreadId>(octet * kLaneCount);
      const Lanes selected =
          equal(lanes_of(announcements.keys, octet) & kObjectBits, selected_key_);
      return (selected & ~equal(ids, in_all_lanes(intended_))) >> 15;
    });
  }

  void observe(const Thread& chosen) override {
    if (is_selected(chosen)) draw_intended();
  }

  void on_spin(const Thread& thread) override {
    Pos::on_spin(thread);
    draw_intended();
  }

  [[nodiscard]] bool is_shared() const {
    return selected_ != 0 && std::adjacent_find(tickets_.begin(), tickets_.end(),
                                                std::not_equal_to()) != tickets_.end();
  }

  [[nodiscard]] bool is_selected(const Thread& thread) const {
    return thread.pending.object->address == selected_;
  }

  // It may be a thread that has yet to be created.
  void draw_intended() {
    intended_ = kNoThread;
    if (tickets_.empty()) {
      selected_key_ = in_all_lanes(kNoKey);
      return;
    }
    ThreadId& ticket = tickets_[random_.below(static_cast<std::uint32_t>(tickets_.size()))];
    intended_ = std::exchange(ticket, tickets_.back());
    tickets_.pop_back();
  }

  std::uintptr_t selected_ = 0;
  Lanes selected_key_{};
  ReservedVector<ThreadId, Profile::kCapacity> tickets_;  // One for each operation still expected.
  ThreadId intended_ = kNoThread;
};

}  // namespace

Strategy& surw_strategy() { return WithRoutineTurn<Surw>::instance; }

}  // namespace poolcheck::scheduler
