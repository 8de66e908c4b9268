// Selectively uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, ASPLOS 2025). It selects
// the operations on one object and samples their interleavings uniformly: the next such operation
// goes to a thread drawn in proportion to how many it has left, and the others wait for it.
#include <algorithm>
#include <array>

#include "strategies/pos.hpp"
#include "strategies/profile.hpp"

namespace poolcheck::scheduler {
namespace {

class Surw final : public Pos {
  void begin(const Plan& plan) override {
    Pos::begin(plan);
    observes_ = true;
    selected_ = 0;
    total_ = 0;
    const auto events = profile.events();
    if (events.empty()) return;
    selected_ = events[random_.below(static_cast<std::uint32_t>(events.size()))].address;
    std::fill_n(remaining_.begin(), profile.slots(), 0);
    for (const Event& event : events) {
      if (event.address != selected_) continue;
      ++remaining_[event.thread];
      ++total_;
    }
    draw_intended();
  }

  ThreadId pick(const ThreadSet& options, const Thread& /*previous*/) override {
    // Only when nothing else can run does a selected operation go out of turn.
    return pick_by_tier(options, [&](const Thread& thread) {
      return total_ != 0 && is_selected(thread) && thread.id != intended_ ? 0 : 1;
    });
  }

  void observe(const Thread& chosen) override {
    if (total_ == 0 || !is_selected(chosen)) return;
    if (chosen.id < profile.slots() && remaining_[chosen.id] != 0) {
      --remaining_[chosen.id];
      --total_;
    }
    draw_intended();
  }

  void on_spin(const Thread& /*thread*/) override { draw_intended(); }

  [[nodiscard]] bool is_selected(const Thread& thread) const {
    const Object* object = thread.pending.object;
    return (object != nullptr ? object->address : 0) == selected_;
  }

  // It may be a thread that has yet to be created.
  void draw_intended() {
    if (total_ == 0) return;
    std::uint32_t ticket = random_.below(total_);
    for (intended_ = 0; ticket >= remaining_[intended_]; ++intended_)
      ticket -= remaining_[intended_];
  }

  std::uintptr_t selected_ = 0;
  std::array<std::uint32_t, kMaxThreads> remaining_{};
  std::uint32_t total_ = 0;  // Invariant: the sum of remaining_.
  ThreadId intended_ = 0;
};
constinit Surw surw;

}  // namespace

Strategy& surw_strategy() { return surw; }

}  // namespace poolcheck::scheduler
