#include "core/recorder.hpp"

#include <span>

#include "core/debugger.hpp"
#include "core/decision_log.hpp"
#include "core/fairness.hpp"
#include "core/stacks.hpp"

namespace poolcheck::scheduler {
namespace {

void set_object(Step& step, const Object& object, ObjectKind kind) {
  step.object_kind = kind;
  step.object = object.id;
  step.address = object.address;
}

}  // namespace

void begin_recording(Trace* trace, const Hindsight& expected) {
  recorder.trace = trace;
  recorder.learnt = {};
  recorder.step = &recorder.scratch;
  if (trace == nullptr) return;
  recorder.expected = expected;
  recorder.previous_thread = 0;
  run.is_watched = true;
  trace->step_count = trace->thread_count = trace->racy_access_count = 0;
  trace->culprit = trace->earlier = {};
}

[[gnu::noinline]] void record_step(Thread& self) {
  if (run.steps == poolcheck_stop_step) stop_before_step();
  const Thread& previous = threads[std::exchange(recorder.previous_thread, self.id)];
  Trace& trace = *recorder.trace;
  if (run.steps > recorder.expected.last_step ||
      run.steps + Trace::kCapacity <= recorder.expected.last_step) {
    recorder.step = &recorder.scratch;
    return;
  }
  Step& step = trace.steps[trace.step_count++];
  recorder.step = &step;
  step = {};
  step.number = run.steps;
  step.thread = self.id;
  step.other = kNoThread;
  step.operation = self.pending.kind;
  step.memory_order = self.pending.memory_order;
  step.preempts = &previous != &self && would_preempt(previous) && !is_being_fair() &&
                  previous.wake != Wake::timed_out;
  step.nanoseconds = run.program.now;
  step.access = self.pending.access;
  set_object(step, *self.pending.object, self.pending.object_kind);
  if (self.pending.kind != OperationKind::start) capture_stack(step.stack, self.pending.site);
}

[[gnu::noinline]] void record_wake(Thread& self, const Object& object) {
  Step& step = this_step();
  // A thread that was notified is on its way to the mutex.
  set_object(step, object,
             &object == self.pending.object ? self.pending.object_kind : ObjectKind::condition);
  if (step.operation == OperationKind::lock) step.operation = OperationKind::wake;
  step.other = self.notifier;
  step.cause = self.notified_at;
  if (self.wake == Wake::timed_out) step.result = StepResult::timed_out;
  if (self.wake == Wake::spurious) step.result = StepResult::spurious;
}

void record_sanitizer_accesses(const Access& later, const Access& earlier) {
  Trace& trace = *recorder.trace;
  std::uint32_t earlier_step = trace.earlier.step;
  // A free, or an access inside libc, went by unseen: its thread's latest step is the best guess.
  if (trace.earlier.kind == AccessKind::none) {
    for (const Step& step : std::span(trace.steps.data(), trace.step_count)) {
      if (step.thread == earlier.thread) earlier_step = step.number;
    }
  }
  trace.culprit = later;
  trace.culprit.step = run.steps;
  trace.earlier = earlier;
  trace.earlier.step = earlier_step;
}

void describe_access(Access& access, const Thread& self, std::uintptr_t address, std::size_t size,
                     AccessKind kind, Site site) {
  access.kind = kind;
  access.thread = self.id;
  access.size = static_cast<std::uint32_t>(size);
  access.step = run.steps;
  access.address = address;
  capture_stack(access.stack, site);
}

[[gnu::noinline]] void record_if_earlier_access(Thread& self, std::uintptr_t address,
                                                std::size_t size, AccessKind kind, Site site) {
  const Hindsight& expected = recorder.expected;
  if (kind != expected.earlier_kind || expected.address - address >= size ||
      (expected.earlier_thread != kNoThread && expected.earlier_thread != self.id)) {
    return;
  }
  // Unwinding is slow, and a spin repeats one access a thousand times in a step.
  Access& earlier = recorder.trace->earlier;
  const bool is_repeat =
      earlier.kind == kind && earlier.step == run.steps && recorder.earlier_site == site;
  recorder.earlier_site = site;
  if (!is_repeat) describe_access(earlier, self, address, size, kind, site);
}

}  // namespace poolcheck::scheduler
