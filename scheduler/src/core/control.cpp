#include "poolcheck/scheduler/control.hpp"

#include "core/ending.hpp"
#include "core/fairness.hpp"
#include "core/fingerprint.hpp"
#include "core/interpose.hpp"
#include "core/modules.hpp"
#include "core/objects.hpp"
#include "core/ordering.hpp"
#include "core/plain_access.hpp"
#include "core/stacks.hpp"
#include "core/timers.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"

namespace poolcheck::scheduler {
namespace {

// Harness steps conflict with each other, since the history records their order.
constinit char harness_object = 0;

void note_progress() {
  note_ordered_event(*current);
  note_milestone();
  // Promises are judged by the order of events, so no load may look back past one.
  run.visible_through = run.steps;
}

}  // namespace

void finish(int status) { end_by_exit(status); }

void step() {
  announce(*current, OperationKind::harness, POOLCHECK_SITE, &harness_object, ObjectKind::harness);
  take_turn(*current);
  note_ordered_event(*current);
}

void note_event() {
  ++run.events;
  note_progress();
}

ThreadId current_thread() { return current->id; }
std::uint32_t current_step() { return run.steps; }

std::uint64_t describe_caller(Stack& stack) {
  capture_stack(stack, POOLCHECK_SITE);
  std::uint64_t signature = 0;
  for (const std::uintptr_t address : std::span(stack.addresses.data(), stack.depth)) {
    if (is_program_code(address)) {
      signature = mix(signature, portable_address(address));
    } else if (signature != 0) {
      break;
    }
  }
  return signature;
}

std::uint64_t describe_latest_step() { return portable_address(current->pending.site); }

std::size_t live_threads() {
  note_observed(*current, run.live);
  return run.live;
}

void raise(Signal& signal) {
  signal.raised = 1;
  make_available(object_at(&signal));
  note_progress();
}

void await(Signal& signal) {
  announce(*current, OperationKind::harness, POOLCHECK_SITE, &signal, ObjectKind::harness);
  await_available(*current, signal.raised != 0, kNever);
}

void settle(std::chrono::nanoseconds quiet) {
  Thread& self = *current;
  announce(self, OperationKind::harness, POOLCHECK_SITE);
  run.enabled.erase(self.id);
  arm_settling(self, quiet.count());
  take_turn(self);
  self.deadline = kNever;
}

void rest() {
  Thread& self = *current;
  announce(self, OperationKind::harness, POOLCHECK_SITE);
  run.enabled.erase(self.id);
  arm_resting(self);
  take_turn(self);
}

void interrupt_after(std::uint32_t operations, void (*handler)(void*), void* argument) {
  current->interrupt = {operations, handler, argument};
}

void set_hooks(const Hooks& hooks) { run.hooks = hooks; }

void note_read(const std::uint64_t* word) {
  if (try_plain_access(word, sizeof *word, AccessKind::read)) return;
  plain_access(word, sizeof *word, AccessKind::read, POOLCHECK_SITE);
}

void note_write(std::uint64_t* word) {
  if (try_plain_access(word, sizeof *word, AccessKind::write)) return;
  plain_access(word, sizeof *word, AccessKind::write, POOLCHECK_SITE);
}

void release(const void* key) { release_to(*current, object_at(key).clock); }
void acquire(const void* key) { acquire_from(*current, object_at(key).clock); }

}  // namespace poolcheck::scheduler
