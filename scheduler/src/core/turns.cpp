#include "core/turns.hpp"

#include "core/choices.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/fingerprint.hpp"
#include "core/grain.hpp"
#include "core/objects.hpp"
#include "core/plain_access.hpp"
#include "core/recorder.hpp"
#include "core/timers.hpp"

namespace poolcheck::scheduler {
namespace {

// Time passes faster in a long schedule, so that a sleeper wakes beside a busy thread before the
// step limit.
constexpr Time kStepTime = 100;
constexpr Time kLateStepTime = 1000;
constexpr std::uint32_t kFirstLateStep = 16'384;

void begin_late_step() {
  if (run.steps > kMaxSteps) [[unlikely]] {
    end_schedule(Ending::limit, "a schedule took more than 8,000,000 steps");
  }
  advance_clock(kLateStepTime);
}

void begin_step() {
  run.access_budget = kAccessesPerTurn;
  if (++run.steps >= kFirstLateStep) [[unlikely]] {
    return begin_late_step();
  }
  advance_clock(kStepTime);
}

[[gnu::noinline, gnu::flatten]] Thread& next_thread_by_every_rule(Thread& self) {
  // A restless thread never rescues a deadlock: nothing obliges it to wake.
  if (run.enabled.empty() && !skip_idle_time()) {
    --run.steps;
    end_schedule(Ending::deadlock);
  }
  run.routine_until = 0;
  if (must_be_fair(self)) return threads[choose_fairly(self)];
  if (run.live == 1) return threads[run.enabled.first()];
  if (choices_are_routine()) run.routine_until = run.fairness_due;
  return choose_runner(self);
}

Thread& next_thread(Thread& self) {
  run.unseen_turns = 0;
  begin_step();
  if (run.steps >= run.routine_until || run.enabled.first_word() == 0) [[unlikely]] {
    return next_thread_by_every_rule(self);
  }
  return choose_routine_runner(self);
}

[[gnu::noinline]] void watch_step(Thread& self) {
  if (run.ended) show_stack_to_inspector(self);
  if (run.fingerprinting) add_step_to_fingerprint(self);
  if (is_recording()) record_step(self);
}

[[gnu::noinline, gnu::cold]] void count_towards_interrupt(Interrupt& interrupt) {
  if (--interrupt.countdown == 0) interrupt.handler(interrupt.argument);
}

void end_operation(Thread& self, OperationKind next) {
  if (next != OperationKind::harness && self.interrupt.countdown != 0) [[unlikely]] {
    count_towards_interrupt(self.interrupt);
  }
  announcements.latest = announcements.keys[self.id];
}

}  // namespace

void set_pending(Thread& thread, OperationKind kind, Object& object, Site site) {
  thread.pending = {.kind = kind, .object = &object, .site = site};
  // Operations on no object do not conflict, so each thread has a key of its own for them.
  const auto own_key = static_cast<ObjectKey>(thread.id * (kKeyFlags + 1));
  announcements.post(thread.id, &object == &no_object ? own_key : object.key, kind, site);
}

void announce(Thread& self, OperationKind kind, Site site) {
  end_operation(self, kind);
  set_pending(self, kind, no_object, site);
}

Object& announce(Thread& self, OperationKind kind, Site site, const volatile void* address,
                 ObjectKind object_kind) {
  end_operation(self, kind);
  Object& object = object_at(address, object_kind);
  if (&object == &no_object) __builtin_unreachable();
  set_pending(self, kind, object, site);
  return object;
}

void resume(Thread& self) {
  if (run.is_watched) [[unlikely]] {
    watch_step(self);
  }
}

[[gnu::noinline, gnu::flatten]] void take_turn(Thread& self) {
  Thread& next = next_thread(self);
  if (&next != &self) engine::switch_to(self, next);
  resume(self);
}

void take_unseen_turn(Thread& self) {
  if (!run.is_coarse) return take_turn(self);
  begin_step();
  ++run.unseen_turns;
  resume(self);
}

void simple_step(Thread& self, OperationKind kind, Site site) {
  announce(self, kind, site);
  take_turn(self);
}

void give_up_turn(Thread& self) {
  if (run.live == 1) run.routine_until = 0;
  engine::leave(self, next_thread(self));
}

}  // namespace poolcheck::scheduler
