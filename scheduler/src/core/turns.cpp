#include "core/turns.hpp"

#include <algorithm>

#include "core/choices.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/fingerprint.hpp"
#include "core/grain.hpp"
#include "core/objects.hpp"
#include "core/recorder.hpp"
#include "core/timers.hpp"

namespace poolcheck::scheduler {
namespace {

// Time passes faster in a long schedule, so that a sleeper wakes beside a busy thread before the
// step limit.
constexpr Time kLateStepTime = 1000;
constexpr std::uint32_t kFirstLateStep = 16'384;

void begin_step() {
  run.access_budget = kAccessesPerTurn;
  if (++run.steps >= kFirstLateStep) [[unlikely]] {
    if (run.steps > kMaxSteps)
      end_schedule(Ending::limit, "a schedule took more than 8,000,000 steps");
    run.step_time = kLateStepTime;
  }
  advance_clock(run.step_time);
}

Thread& next_thread(Thread& self) {
  // A restless thread never rescues a deadlock: nothing obliges it to wake.
  if (run.enabled.empty() && !skip_idle_time()) {
    --run.steps;
    end_schedule(Ending::deadlock);
  }
  run.routine_until = 0;
  if (must_be_fair(self)) return threads[choose_fairly(self)];
  begin_routine();
  return run.live == 1 ? threads[run.enabled.first()] : choose_runner(self);
}

[[gnu::noinline]] void watch_step(Thread& self) {
  if (run.fingerprinting) add_step_to_fingerprint(self);
  if (is_recording()) record_step(self);
}

[[gnu::noinline, gnu::flatten]] void take_unseen_turn_by_every_rule(Thread& self) {
  begin_step();
  resume(self);
}

[[gnu::noinline, gnu::cold]] void count_towards_interrupt(Interrupt& interrupt) {
  if (--interrupt.countdown == 0) interrupt.handler(interrupt.argument);
}

bool is_interrupted(const Thread& self, OperationKind kind) {
  return kind != OperationKind::harness && self.interrupt.countdown != 0;
}

Operation operation_of(const Thread& thread, OperationKind kind, Object& object,
                       ObjectKind object_kind, Site site) {
  // Operations on no object do not conflict, so each thread has a key of its own for them.
  const int key = &object == &no_object ? thread.id * (kKeyFlags + 1) : object.key;
  return {.kind = kind,
          .object_kind = object_kind,
          .caption = {static_cast<ObjectKey>(key | flags_of(kind)), place_of(site, kind)},
          .object = &object,
          .site = site};
}

// Strategies see it only once the thread takes a turn that they choose.
Object& move_on(Thread& self, OperationKind kind, Object& object, ObjectKind object_kind,
                Site site) {
  announcements.latest = self.pending.caption.key;
  self.pending = operation_of(self, kind, object, object_kind, site);
  return object;
}

// The one call that an announcement may make, so that its caller has little to keep meanwhile.
[[gnu::noinline, gnu::cold]] Object& announce_slowly(Thread& self, const volatile void* address,
                                                     OperationKind kind, Site site,
                                                     ObjectKind object_kind) {
  if (is_interrupted(self, kind)) count_towards_interrupt(self.interrupt);
  return move_on(self, kind, object_at(address), object_kind, site);
}

}  // namespace

void set_pending(Thread& thread, OperationKind kind, Object& object, ObjectKind object_kind,
                 Site site) {
  thread.pending = operation_of(thread, kind, object, object_kind, site);
  announcements.post(thread.id, thread.pending.caption);
}

void announce(Thread& self, OperationKind kind, Site site) {
  if (is_interrupted(self, kind)) [[unlikely]] {
    count_towards_interrupt(self.interrupt);
  }
  move_on(self, kind, no_object, ObjectKind::none, site);
}

Object& announce(Thread& self, OperationKind kind, Site site, const volatile void* address,
                 ObjectKind object_kind) {
  Object& first = first_object_for(address);
  if (is_interrupted(self, kind) || !first.is_at(address)) [[unlikely]] {
    return announce_slowly(self, address, kind, site, object_kind);
  }
  if (&first == &no_object) __builtin_unreachable();
  return move_on(self, kind, first, object_kind, site);
}

void resume(Thread& self) {
  if (run.is_watched) [[unlikely]] {
    watch_step(self);
  }
}

void begin_routine() {
  if (run.is_watched || !choices_are_routine()) return;
  const std::uint32_t end_of_pace = run.step_time == kStepTime ? kFirstLateStep : kMaxSteps;
  run.routine_until = first_step_with_timer(std::min(run.fairness_due, end_of_pace));
}

[[gnu::noinline, gnu::flatten]] void take_turn_by_every_rule(Thread& self) {
  const bool is_last = self.finished;
  announcements.post(self.id, self.pending.caption);
  run.unseen_turns = 0;
  begin_step();
  Thread& next = next_thread(self);
  if (&next != &self) engine::switch_to(self, next);
  if (!is_last) resume(self);
}

// One jump is predicted better than one in each operation.
[[gnu::noinline, gnu::hot]] void take_turn(Thread& self) { run.turn(self); }

void take_unseen_turn(Thread& self) {
  if (!run.is_coarse) [[unlikely]] {
    return take_turn(self);
  }
  ++run.unseen_turns;
  if (!try_begin_routine_step()) [[unlikely]] {
    take_unseen_turn_by_every_rule(self);
  }
}

void simple_step(Thread& self, OperationKind kind, Site site) {
  announce(self, kind, site);
  take_turn(self);
}

}  // namespace poolcheck::scheduler
