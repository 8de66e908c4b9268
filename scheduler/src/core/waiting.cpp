#include "core/waiting.hpp"

#include "core/choices.hpp"
#include "core/fairness.hpp"
#include "core/fingerprint.hpp"
#include "core/grain.hpp"
#include "core/recorder.hpp"
#include "core/timers.hpp"
#include "core/turns.hpp"

namespace poolcheck::scheduler {
namespace {

// Any machine may keep a runnable thread off the processor for this long.
constexpr Time kOrdinaryDelay = 1'000'000;

[[gnu::noinline]] void start_deadline(Thread& self, Time deadline) {
  self.deadline = deadline;
  arm_timer(self);
  const bool may_be_early =
      run.rules.early_timeouts || deadline - run.program.now <= kOrdinaryDelay;
  if (may_be_early && choose_value(self, ChoiceKind::timeout, 2) == 1) {
    self.wake = Wake::timed_out;
    run.restless.insert(self.id);
  }
}

[[gnu::noinline]] void end_wait(Thread& self) {
  disarm_timer(self);
  run.restless.erase(self.id);
  if (run.enabled.contains(self.id)) return;
  // Chosen while restless.
  run.enabled.insert(self.id);
  if (self.wake == Wake::spurious) {
    ++run.outcome.spurious_wakes;
  } else {
    ++run.outcome.early_timeouts;
    advance_clock(self.deadline - run.program.now);
  }
}

}  // namespace

void await_available(Thread& self, bool available, Time deadline) {
  Object& object = *self.pending.object;
  object.waiting.insert(self.id);
  run.enabled.erase_if(!available, self.id);
  if (deadline != kNever) {
    require_fine_grain();
    start_deadline(self, deadline);
  }
  take_turn(self);
  object.waiting.erase(self.id);
  if (deadline != kNever) end_wait(self);
}

Wake await_wake(Thread& self, Time deadline, Spurious spurious) {
  Object& object = *self.pending.object;
  object.waiting.insert(self.id);
  run.enabled.erase(self.id);
  self.notifier = kNoThread;
  self.notified_at = 0;
  if (deadline != kNever) start_deadline(self, deadline);
  if (spurious == Spurious::possible && run.rules.spurious_wakes &&
      !run.restless.contains(self.id) && choose_value(self, ChoiceKind::spurious_wake, 2) == 1) {
    self.wake = Wake::spurious;
    run.restless.insert(self.id);
  }
  take_turn(self);
  if (self.wake != Wake::prompted) {
    object.waiting.erase(self.id);
    end_wait(self);
  }
  if (is_recording() && &object != &no_object) [[unlikely]] {
    record_wake(self, object);
  }
  return self.wake;
}

void wake(Thread& self, Object& object, Thread& waiter) {
  object.waiting.erase(waiter.id);
  disarm_timer(waiter);
  run.restless.erase(waiter.id);
  run.enabled.insert(waiter.id);
  note_observed(waiter, self.history);
  waiter.wake = Wake::prompted;
  waiter.notifier = self.id;
  waiter.notified_at = run.steps;
}

[[gnu::noinline]] Thread& choose_waiter(Thread& self, const ThreadSet& waiters) {
  if (waiters.has_one()) return threads[waiters.first()];
  if (is_being_fair()) return threads[waiters.at(run.steps % waiters.size())];
  return choose_among_waiters(self, waiters);
}

void sleep_until(Thread& self, Time deadline, Site site) {
  announce(self, OperationKind::sleep, site);
  await_wake(self, deadline, Spurious::never);
}

}  // namespace poolcheck::scheduler
