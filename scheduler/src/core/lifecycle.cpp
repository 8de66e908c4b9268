#include "core/lifecycle.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "core/choices.hpp"
#include "core/debugger.hpp"
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/objects.hpp"
#include "core/ordering.hpp"
#include "core/plain_access.hpp"
#include "core/racy_accesses.hpp"
#include "core/recorder.hpp"
#include "core/timers.hpp"
#include "core/turns.hpp"
#include "model/stores.hpp"
#include "poolcheck/scheduler/host.hpp"

namespace poolcheck::scheduler {
namespace {

enum class Role { unknown, worker, bystander };
Role role = Role::unknown;

// Only the main thread exists at the checkpoint, and it waits for nothing.
constinit Thread main_at_checkpoint;
constinit Run run_at_checkpoint;

// A program that ends before it starts a thread has one schedule, and it has been run.
bool ended_before_checkpoint() { return !run.past_checkpoint; }

// Sets up, once, what libc and libstdc++ would otherwise set up in every schedule.
[[gnu::noinline]] void warm_up() {
  const Uncontrolled not_the_program;
  void* frame = nullptr;
  backtrace(&frame, 1);  // Loads the unwinder that pthread_exit uses.
  try {
    throw 0;
  } catch (int) {
  }
}

[[gnu::noinline]] void keep_model() {
  main_at_checkpoint.name = current->name;
  main_at_checkpoint.handle = current->handle;
  main_at_checkpoint.stack_begin = current->stack_begin;
  main_at_checkpoint.stack_size = current->stack_size;
  run_at_checkpoint.program = run.program;
  run.past_checkpoint = true;
}

void reset_model(const Rules& rules, Likeness likeness) {
  Tick last_tick = run.first_tick;
  for (const Thread& thread : std::span(threads.data(), run.slots)) {
    last_tick = std::max(last_tick, thread.tick());
  }
  run = run_at_checkpoint;
  run.rules = rules;
  run.entropy = Random(rules.program_seed);
  run.access_budget = kAccessesPerTurn;
  // The race detector starts afresh when it sees the ticks go back.
  run.first_tick = (last_tick < (Tick{1} << 31) ? last_tick : kTickBeforeAll) + 1;
  arena.reset();
  renew_objects(likeness);
  reset_timers();
  reset_fairness();
  forget_fences();

  Thread& main = threads[0];
  main = main_at_checkpoint;
  if (run.first_tick < last_tick) wipe(thread_clocks.data(), sizeof thread_clocks);
  far_block_count = 0;
  main.clock = thread_clocks.data();
  main.clock->start_at(run.first_tick - 1);
  main.set_tick(run.first_tick);
  set_pending(main, OperationKind::harness, no_object, ObjectKind::none, 0);
  run.running = &main;
  run.slots = run.live = 1;
  run.enabled.insert(0);
}

void begin_schedule(const Plan& plan, Trace* trace, const Hindsight& hindsight) {
  reset_model(plan.rules, plan.index == 0 ? Likeness::unlike : Likeness::like);
  constexpr std::uint64_t kLongBatch = 256;
  run.past_checkpoint = true;
  run.is_in_long_batch = plan.batch_size >= kLongBatch;
  begin_choices(plan);
  begin_endings(plan);
  begin_recording(trace, hindsight);
  if (trace == nullptr) forget_racy_accesses();
  run.keeps_clocks = watches_plain_accesses() || is_recording() || has_missed_clocks;
  begin_routine();
}

const Outcome& execute_plan(const Plan& plan, Trace* trace, const Hindsight& hindsight) {
  do {
    begin_schedule(plan, trace, hindsight);
    engine::execute(trace != nullptr);
  } while (run.must_run_again);
  end_choices();
  return run.outcome;
}

[[gnu::constructor(101)]] void start_at_load() { start_control(); }

}  // namespace

bool is_worker_process() {
  if (role == Role::worker) [[likely]] {  // Every malloc asks.
    return true;
  }
  if (role == Role::unknown && environ != nullptr) {
    role = std::getenv(kControlVariable) != nullptr ? Role::worker : Role::bystander;
  }
  return role == Role::worker;
}

[[gnu::noinline]] void start_control() {
  if (run.slots != 0 || !is_worker_process()) return;
  run_at_checkpoint.program = run.program;
  Rules rules;
  rules.livelock_steps = kConfirmingLivelockSteps;
  reset_model(rules, Likeness::unlike);
  engine::start(threads[0]);
  current = threads.data();
}

// Flat, like run_schedule(): after a switch of stacks, each frame's return is mispredicted.
[[gnu::flatten]] void checkpoint() {
  if (current == nullptr || run.past_checkpoint) return;
  warm_up();
  keep_model();
  engine::checkpoint();
}

[[gnu::flatten, gnu::hot]] const Outcome& run_schedule(const Plan& plan) {
  if (ended_before_checkpoint()) return run.outcome;
  return execute_plan(plan, nullptr, {});
}

void debug_schedule(const Plan& plan, std::uint32_t stop_step, Trace& scratch) {
  if (ended_before_checkpoint()) stop_at_end();
  is_debugging = true;
  poolcheck_stop_step = stop_step;
  begin_schedule(plan, &scratch, {});
  engine::execute_for_debugger();
}

const Outcome& explain_schedule(const Plan& plan, Trace& trace) {
  if (ended_before_checkpoint()) {
    begin_recording(&trace, {});
    trace.culprit = latest_culprit();
  } else {
    const bool diverged = run_schedule(plan).ending == Ending::diverged;
    const std::uint32_t followed = run.outcome.decisions_followed;
    Plan again = plan;
    again.follow = diverged ? Follow::exact : Follow::prefix;
    again.decisions = decisions();
    execute_plan(again, &trace, Hindsight(recorder.learnt));
    run.outcome.decisions_followed = followed;
  }
  list_modules(trace);
  return run.outcome;
}

}  // namespace poolcheck::scheduler
