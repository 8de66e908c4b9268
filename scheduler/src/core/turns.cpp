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

ThreadId choose_runner(Thread& self) {
  if (run.restless.empty()) return choose_thread(self, ChoiceKind::thread, run.enabled);
  ThreadSet options = run.enabled;
  options.insert(run.restless);
  return choose_thread(self, ChoiceKind::thread, options);
}

void begin_step() {
  if (++run.steps > kMaxSteps) [[unlikely]] {
    end_schedule(Ending::limit, "a schedule took more than 8,000,000 steps");
  }
  run.access_budget = kAccessesPerTurn;
  tick_clock();
}

// Kept apart from the switch. Returns are mispredicted after one, so it should have few to make.
[[gnu::noinline, gnu::flatten]] Thread& next_thread(Thread& self) {
  begin_step();
  run.unseen_turns = 0;
  // A restless thread never rescues a deadlock: nothing obliges it to wake.
  if (run.enabled.empty() && !skip_idle_time()) [[unlikely]] {
    --run.steps;
    end_schedule(Ending::deadlock);
  }
  if (must_be_fair(self)) [[unlikely]] {
    return threads[choose_fairly(self)];
  }
  return run.live == 1 ? threads[run.enabled.first()] : threads[choose_runner(self)];
}

}  // namespace

void announce(Thread& self, OperationKind kind, Site site) {
  if (self.interrupt.countdown != 0 && kind != OperationKind::harness &&
      --self.interrupt.countdown == 0) [[unlikely]] {
    self.interrupt.handler(self.interrupt.argument);
  }
  self.pending = {.kind = kind, .site = site};
}

Object& announce(Thread& self, OperationKind kind, Site site, const volatile void* address,
                 ObjectKind object_kind) {
  announce(self, kind, site);
  self.pending.object = &object_at(address, object_kind);
  return *self.pending.object;
}

void resume(Thread& self) {
  if (run.ended) [[unlikely]] {
    show_stack_to_inspector(self);
  }
  ++self.operations;
  run.latest = self.pending;
  if (run.fingerprinting) [[unlikely]] {
    add_step_to_fingerprint(self);
  }
  if (is_recording()) [[unlikely]] {
    record_step(self);
  }
}

void take_turn(Thread& self) {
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

void give_up_turn(Thread& self) { engine::leave(self, next_thread(self)); }

}  // namespace poolcheck::scheduler
