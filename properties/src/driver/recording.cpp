// Writes the history.
#include <algorithm>
#include <limits>

#include "driver/run.hpp"
#include "poolcheck/faults/injector.hpp"

namespace poolcheck::properties::driver {

std::uint32_t record(EventKind kind, std::size_t subject, Facts facts) {
  History& history = *run.history;
  // A pool that runs one task for ever fills the history, and from then on makes no progress.
  if (__atomic_load_n(&history.claimed, __ATOMIC_RELAXED) >= History::kCapacity) return kNotYet;
  const std::uint32_t index = run.controlled
                                  ? history.claimed++
                                  : __atomic_fetch_add(&history.claimed, 1, __ATOMIC_SEQ_CST);
  if (index >= History::kCapacity) return kNotYet;

  Event& event = history.slots[index];
  event.result = facts.result;
  event.client = role.client;
  event.detail = facts.detail;
  event.subject = static_cast<std::uint16_t>(subject);
  event.thread = scheduler::current_thread();
  event.step = scheduler::current_step();
  event.value = facts.value;
  // Last, for a watchdog that reads the history while threads still write it.
  __atomic_store(&event.kind, &kind, __ATOMIC_RELEASE);
  scheduler::note_event();
  return index;
}

void record_drop(TaskId task) {
  History& history = *run.history;
  if (!history.locates_drops || !run.controlled || history.drop_count >= history.drops.size())
    return;
  Drop& drop = history.drops[history.drop_count];
  drop.signature = scheduler::describe_caller(drop.stack);
  // An argument is destroyed by the caller, whichever function turned it down.
  if (role.submitting == task) drop.signature += scheduler::describe_latest_step();
  std::uint8_t index = 0;
  while (history.drops[index].signature != drop.signature) ++index;
  if (index == history.drop_count) ++history.drop_count;
  history.task_drops[task] = {++index, !run.tasks[task].future_dropped, scheduler::current_thread(),
                              history.claimed};
}

bool is_still_quiet() {
  const faults::Plan& plan = run.scenario->faults;
  if (plan.early_timeouts || plan.spurious_wakes) {
    // These faults can wake a thread between the end of a settle and the settler's next step.
    const std::uint32_t before = scheduler::current_step();
    scheduler::settle({});
    if (scheduler::current_step() != before + 1) return false;
  }
  return !faults::stalling();
}

void settle_and_record(std::chrono::nanoseconds quiet) {
  scheduler::settle(quiet);
  if (!run.controlled || !is_still_quiet()) return;
  ++run.quiets;
  record(EventKind::quiet);
}

void let_tasks_finish() {
  // A slow task may wait out a stall and a deadline, and each task may be slow.
  const std::size_t patience = 16 + 8 * std::size_t{run.scenario->operation_count};
  scheduler::settle({});
  for (std::size_t round = 0; round < patience; ++round) {
    if (run.tasks_running == 0 && !faults::stalling()) return;
    scheduler::settle(kSlowTime + std::chrono::milliseconds(1));
  }
}

Stopwatch::Stopwatch(bool running) : running_(running) {
  if (running_) start_ = std::chrono::steady_clock::now();
}

std::int32_t Stopwatch::microseconds() const {
  if (!running_) return 0;
  const auto elapsed = (std::chrono::steady_clock::now() - start_) / std::chrono::microseconds(1);
  return static_cast<std::int32_t>(
      std::min<std::int64_t>(elapsed, std::numeric_limits<std::int32_t>::max()));
}

}  // namespace poolcheck::properties::driver
