// Nearly every turn is routine. Each strategy gets a function of its own for those, with its choice
// inlined, which saves no register and ends in the switch itself.
#pragma once

#include <bit>
#include <cstdint>

#include "core/decision_log.hpp"
#include "core/engine.hpp"
#include "core/turns.hpp"
#include "strategies/profile.hpp"

namespace poolcheck::scheduler {

template <class SomeStrategy>
class WithRoutineTurn final : public SomeStrategy {
 public:
  static WithRoutineTurn instance;

 private:
  void begin(const Plan& plan) override {
    SomeStrategy::begin(plan);
    run.turn = take_routine_turn;
  }

  [[gnu::flatten, gnu::hot]] static void take_routine_turn(Thread& self) {
    const std::uint64_t enabled = run.enabled.first_word();
    if (enabled == 0 || !try_begin_routine_step()) [[unlikely]] {
      return take_turn_by_every_rule(self);
    }
    // Telling the compiler so removes the code for more threads. It forgets across a store.
    if (run.slots > kMostRoutineThreads) __builtin_unreachable();
    if (self.id >= kMostRoutineThreads) __builtin_unreachable();
    run.unseen_turns = 0;
    announcements.post(self.id, self.pending.caption);

    const std::uint64_t options = enabled | run.restless.first_word();
    Thread* chosen = nullptr;
    if ((options & (options - 1)) != 0) [[likely]] {
      chosen = &threads[instance.SomeStrategy::pick(ThreadSet(options), self)];
    } else {
      chosen = &threads[std::countr_zero(options)];
      if (run.live == 1) {
        if (chosen != &self) engine::switch_to(self, *chosen);
        return;
      }
    }
    instance.SomeStrategy::observe(*chosen);
    profile.record(*chosen);
    if (chosen == &self) return log_runner(self, false);
    if (self.id >= kMostRoutineThreads) __builtin_unreachable();
    log_runner(*chosen, would_preempt(self));
    engine::switch_to(self, *chosen);
  }
};

template <class SomeStrategy>
constinit WithRoutineTurn<SomeStrategy> WithRoutineTurn<SomeStrategy>::instance;

}  // namespace poolcheck::scheduler
