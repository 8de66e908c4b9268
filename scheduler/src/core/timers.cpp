#include "core/timers.hpp"

#include <algorithm>

#include "core/fairness.hpp"
#include "core/fingerprint.hpp"

namespace poolcheck::scheduler {
namespace {

struct Timers {
  ThreadSet armed;
  Time earliest = kNever;  // May be too early after a disarm, never too late.
  // A settling thread's deadline is on a clock of its own, which stands still while threads work.
  ThreadSet settling;
  Time calm = 0;
  ThreadSet resting;
};
constinit Timers timers;

[[gnu::noinline]] void fire_due_timers() {
  timers.earliest = kNever;
  for (const ThreadId id : timers.armed) {
    Thread& thread = threads[id];
    if (thread.deadline > run.program.now) {
      timers.earliest = std::min(timers.earliest, thread.deadline);
      continue;
    }
    timers.armed.erase(id);
    run.restless.erase(id);
    thread.pending.object->waiting.erase(id);
    if (run.fingerprinting) add_to_fingerprint(thread, fingerprint());
    thread.wake = Wake::timed_out;
    run.enabled.insert(id);
  }
}

Thread& first_to_settle() {
  Thread* first = &threads[timers.settling.first()];
  for (const ThreadId id : timers.settling) {
    if (threads[id].deadline < first->deadline) first = &threads[id];
  }
  return *first;
}

void pass_calmly(Time duration) {
  timers.calm += duration;
  advance_clock(duration);
}

}  // namespace

void arm_timer(Thread& thread) {
  note_observed(thread, thread.deadline);
  timers.armed.insert(thread.id);
  timers.earliest = std::min(timers.earliest, thread.deadline);
  run.routine_until = 0;
}

void disarm_timer(Thread& thread) { timers.armed.erase(thread.id); }

void arm_settling(Thread& thread, Time quiet) {
  thread.deadline = timers.calm + quiet;
  note_observed(thread, thread.deadline);
  timers.settling.insert(thread.id);
}

void arm_resting(Thread& thread) { timers.resting.insert(thread.id); }

void advance_clock(Time duration) {
  // Hardware shows a store to every core within microseconds, and programs rely on that.
  constexpr Time kStoresBecomeVisible = 5'000;
  if (duration >= kStoresBecomeVisible) run.visible_through = run.steps;
  run.program.now += duration;
  if (timers.earliest == kNever) return;
  run.routine_until = 0;
  if (run.program.now >= timers.earliest) [[unlikely]] {
    fire_due_timers();
  }
}

std::uint32_t first_step_with_timer(std::uint32_t limit) {
  const Time left = timers.earliest - run.program.now;
  if (left > (Time{limit} - run.steps) * run.step_time) [[likely]] {
    return limit;
  }
  return run.steps + std::max<Time>(left, 0) / run.step_time;
}

[[gnu::noinline]] bool skip_idle_time() {
  run.visible_through = run.steps;
  if (!timers.resting.empty()) {
    run.enabled.insert(std::exchange(timers.resting, {}));
    note_milestone();
  }
  fire_due_timers();
  while (run.enabled.empty()) {
    const Time to_timer = timers.armed.empty() ? kNever : timers.earliest - run.program.now;
    if (!timers.settling.empty() && first_to_settle().deadline - timers.calm < to_timer) {
      skip_towards_settling();
    } else if (to_timer != kNever) {
      pass_calmly(to_timer);
    } else {
      return false;
    }
  }
  return true;
}

void skip_towards_settling() {
  if (timers.settling.empty()) return;
  Thread& thread = first_to_settle();
  if (thread.deadline > timers.calm) {
    // Threads that this wakes get their turn before the settling one does.
    pass_calmly(thread.deadline - timers.calm);
    return;
  }
  timers.settling.erase(thread.id);
  run.enabled.insert(thread.id);
  note_milestone();
}

void reset_timers() { timers = {}; }

}  // namespace poolcheck::scheduler
