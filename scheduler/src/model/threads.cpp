#include "model/threads.hpp"

#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <new>
#include <string_view>

#include "core/ending.hpp"
#include "core/fairness.hpp"
#include "core/interpose.hpp"
#include "core/lifecycle.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"
#include "model/exit_handlers.hpp"

namespace poolcheck::scheduler {
namespace {

[[gnu::noinline]] Thread& used_slot(const Thread& self) {
  require_clocks();
  Thread* vacant = nullptr;
  for (Thread& thread : std::span(threads).subspan(1)) {
    if (!thread.reaped) continue;
    vacant = &thread;
    if ((*self.clock)[thread.id] + 1 >= thread.tick()) break;
  }
  if (vacant == nullptr) end_schedule(Ending::limit, "more than 512 threads existed at once");
  const Thread old = *vacant;
  *vacant = {};
  vacant->id = old.id;
  vacant->epoch = old.epoch;
  vacant->clock = old.clock;
  return *vacant;
}

// Two threads never share a slot unless the first happens before the second. So a slot is reused
// only when it must be, which also keeps one column a thread in reports.
Thread& vacant_slot(Thread& self) {
  if (run.slots < kMaxThreads) {
    Thread& fresh = *new (&threads[run.slots]) Thread;
    fresh.id = run.slots++;
    fresh.clock = &thread_clocks[fresh.id];
    fresh.clock->start_at(run.first_tick - 1);
    fresh.set_tick(run.first_tick - 1);
    if (fresh.id >= kNearThreads) far_block_count = (fresh.id - kNearThreads) / kTicksInBlock + 1;
    if (fresh.id >= kMostRoutineThreads) run.routine_until = 0;
    return fresh;
  }
  return used_slot(self);
}

[[gnu::noinline]] void apply_attributes(Thread& thread, const pthread_attr_t& attributes) {
  int detach_state = PTHREAD_CREATE_JOINABLE;
  std::size_t stack_size = 0;
  pthread_attr_getdetachstate(&attributes, &detach_state);
  pthread_attr_getstacksize(&attributes, &stack_size);
  thread.detached = detach_state == PTHREAD_CREATE_DETACHED;
  thread.wants_larger_stack = stack_size > kStackSize;
}

Thread* thread_of(pthread_t handle) {
  for (Thread& thread : std::span(threads.data(), run.slots)) {
    if (thread.handle == handle && !thread.reaped) return &thread;
  }
  return nullptr;
}

// A thread's object: its start, its exit and its joiners conflict through it.
Object& announce_on(Thread& self, OperationKind kind, Site site, const Thread& thread) {
  return announce(self, kind, site, &thread, ObjectKind::none);
}

int join_thread(Thread& self, pthread_t handle, void** result, Time deadline, Site site) {
  Thread* thread = thread_of(handle);
  if (thread == nullptr) end_at(site, Ending::crash, "join of a thread that does not exist");
  if (thread == &self || thread->joining == self.id) return EDEADLK;
  if (thread->detached || thread->joiner != kNoThread) return EINVAL;
  Object& object = announce_on(self, OperationKind::join, site, *thread);
  thread->joiner = self.id;
  self.joining = thread->id;
  thread->finished ? take_unseen_turn(self) : await_available(self, false, deadline);
  thread->joiner = self.joining = kNoThread;
  this_step().other = thread->id;
  if (!thread->finished) {
    this_step().result = StepResult::timed_out;
    return ETIMEDOUT;
  }
  acquire_from(self, object.clock);
  if (result != nullptr) *result = thread->result;
  thread->reaped = true;
  note_milestone();
  return 0;
}

}  // namespace

void thread_main(Thread& self) {
  current = &self;
  resume(self);
  note_milestone();
  const ThreadLifetime lifetime;
  if (run.hooks.thread_started != nullptr) run.hooks.thread_started();
  self.result = self.routine(self.argument);
}

[[gnu::flatten]] ThreadLifetime::~ThreadLifetime() {
  Thread& self = *current;
  run_thread_exit_handlers();
  Object& object = announce_on(self, OperationKind::exit, 0, self);
  self.detached ? take_turn(self) : take_unseen_turn(self);
  if (run.live == 1) exit_program(self, 0, 0);  // The main thread has called pthread_exit.
  release_to(self, object.clock);
  self.finished = true;
  self.reaped = self.detached;
  --run.live;
  run.enabled.erase(self.id);
  make_available(object);
  note_milestone();
  take_turn(self);
}

POOLCHECK_HOT_EXPORT int pthread_create(pthread_t* handle, const pthread_attr_t* attributes,
                                        void* (*routine)(void*), void* argument) {
  // A library's constructor may get here before ours has run.
  if (current == nullptr) start_control();
  if (current == nullptr) {
    return POOLCHECK_REAL(pthread_create)(handle, attributes, routine, argument);
  }
  if (!run.past_checkpoint) checkpoint();
  Thread& self = *current;
  announce(self, OperationKind::spawn, POOLCHECK_SITE);
  take_unseen_turn(self);
  if (run.hooks.allow_thread != nullptr && !run.hooks.allow_thread()) {
    this_step().result = StepResult::injected;
    return EAGAIN;
  }

  Thread& child = vacant_slot(self);
  child.parent = self.id;
  child.read_home = 1 + child.id % 3;
  child.identity = static_cast<std::uint32_t>(mix(self.identity, ++self.children));
  if (attributes != nullptr) apply_attributes(child, *attributes);
  child.name = self.name;
  child.routine = routine;
  child.argument = argument;
  set_pending(child, OperationKind::start, no_object, ObjectKind::none,
              reinterpret_cast<Site>(routine));
  engine::create(child);
  *handle = child.handle;
  child.clock->join(*self.clock);
  advance_tick(child);
  advance_tick(self);
  run.enabled.insert(child.id);
  ++run.live;
  ++run.outcome.threads_started;
  this_step().other = child.id;
  note_milestone();
  return 0;
}

POOLCHECK_HOT_EXPORT int pthread_join(pthread_t handle, void** result) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_join)(handle, result);
  return join_thread(*current, handle, result, kNever, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_clockjoin_np(pthread_t handle, void** result, clockid_t clock,
                                          const timespec* until) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_clockjoin_np)(handle, result, clock, until);
  return join_thread(*current, handle, result, deadline_at(clock, until), POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_timedjoin_np(pthread_t handle, void** result, const timespec* until) {
  return ::pthread_clockjoin_np(handle, result, CLOCK_REALTIME, until);
}

POOLCHECK_EXPORT int pthread_tryjoin_np(pthread_t handle, void** result) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_tryjoin_np)(handle, result);
  const int error = join_thread(*current, handle, result, run.program.now, POOLCHECK_SITE);
  return error == ETIMEDOUT ? EBUSY : error;
}

POOLCHECK_EXPORT int pthread_detach(pthread_t handle) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_detach)(handle);
  Thread* thread = thread_of(handle);
  if (thread == nullptr) return ESRCH;
  if (thread->detached) return EINVAL;
  thread->detached = true;
  thread->reaped = thread->finished;
  return 0;
}

// glibc's own unwinds the stack, and so reaches the thread's ThreadLifetime.
POOLCHECK_EXPORT void pthread_exit(void* result) {
  if (current != nullptr) current->result = result;
  POOLCHECK_REAL(pthread_exit)(result);
  __builtin_unreachable();
}

POOLCHECK_EXPORT int pthread_setname_np(pthread_t handle, const char* name) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_setname_np)(handle, name);
  Thread* thread = thread_of(handle);
  if (thread == nullptr) return ESRCH;
  const std::string_view text = name;
  if (text.size() >= thread->name.size()) return ERANGE;
  thread->name[text.copy(thread->name.data(), text.size())] = 0;
  return 0;
}

POOLCHECK_EXPORT int pthread_getname_np(pthread_t handle, char* name, std::size_t size) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_getname_np)(handle, name, size);
  const Thread* thread = thread_of(handle);
  if (thread == nullptr) return ESRCH;
  if (size < thread->name.size()) return ERANGE;
  std::ranges::copy(thread->name, name);
  return 0;
}

POOLCHECK_EXPORT int pthread_cancel(pthread_t handle) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_cancel)(handle);
  end_at(POOLCHECK_SITE, Ending::unsupported, "pthread_cancel");
}

}  // namespace poolcheck::scheduler
