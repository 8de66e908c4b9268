// control.hpp on real threads. This file is not instrumented, so ThreadSanitizer sees none of its
// atomics and futexes, and they hide no race.
#include "poolcheck/scheduler/control.hpp"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>
#include <new>

#include "native/run_state.hpp"
#include "native/sanitizer.hpp"
#include "worker/hash.hpp"

namespace poolcheck::stress::native {
namespace {

struct Interrupt {
  std::uint32_t countdown;
  void (*handler)(void*);
  void* argument;
};

struct Launch {
  void* (*routine)(void*);
  void* argument;
  scheduler::ThreadId id;
};

scheduler::Hooks hooks;
std::atomic<std::size_t> live_count{1};
thread_local scheduler::ThreadId own_id = 0;
thread_local Interrupt pending_interrupt{};
thread_local std::uint64_t operations_done = 0;

// Threads left alone settle into one rhythm; an occasional yield shakes them out of it.
void synchronising_operation() {
  if (run_state == nullptr) return;
  if (pending_interrupt.countdown != 0 && --pending_interrupt.countdown == 0) {
    pending_interrupt.handler(pending_interrupt.argument);
  }
  constexpr std::uint64_t kOperationsPerYield = 64;
  const scheduler::Plan& plan = run_state->plan;
  if (mix(plan.seed, plan.index, own_id, ++operations_done) % kOperationsPerYield == 0) {
    sched_yield();
  }
}

void* run_thread(void* block) {
  const Launch launch = *static_cast<Launch*>(block);
  std::free(block);
  struct Departure {  // pthread_exit unwinds through here too.
    ~Departure() { --live_count; }
  } departure;
  own_id = launch.id;
  run_state->system_ids[own_id] = gettid();
  if (hooks.thread_started != nullptr) hooks.thread_started();
  return launch.routine(launch.argument);
}

}  // namespace

void adopt_main_thread() { run_state->system_ids[0] = gettid(); }

POOLCHECK_INTERPOSE int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                       void* (*routine)(void*), void* argument) noexcept {
  scheduler::checkpoint();  // A library's constructor may get here before ours has run.
  if (run_state == nullptr) {
    return __interceptor_pthread_create(thread, attributes, routine, argument);
  }
  if (hooks.allow_thread != nullptr && !hooks.allow_thread()) return EAGAIN;
  auto* launch = static_cast<Launch*>(std::malloc(sizeof(Launch)));
  if (launch == nullptr) return EAGAIN;
  const auto id = 1 + run_state->threads_started++ % (scheduler::kMaxThreads - 1);
  *launch = {routine, argument, static_cast<scheduler::ThreadId>(id)};
  ++live_count;
  const int error = __interceptor_pthread_create(thread, attributes, run_thread, launch);
  if (error != 0) {
    --live_count;
    std::free(launch);
  }
  return error;
}

POOLCHECK_INTERPOSE int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  synchronising_operation();
  return __interceptor_pthread_mutex_lock(mutex);
}

// The linker sends the user's calls of operator new here.
extern "C" void* __real__Znwm(std::size_t size);
POOLCHECK_INTERPOSE void* __wrap__Znwm(std::size_t size) {
  if (hooks.allow_allocation != nullptr && !hooks.allow_allocation()) throw std::bad_alloc();
  return __real__Znwm(size);
}

}  // namespace poolcheck::stress::native

namespace poolcheck::scheduler {

namespace native = stress::native;

void finish(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

void step() { native::synchronising_operation(); }
void note_event() {}

ThreadId current_thread() { return native::own_id; }
std::uint32_t current_step() { return 0; }
std::uint64_t describe_caller(Stack&) { return 0; }
std::uint64_t describe_latest_step() { return 0; }
std::size_t live_threads() { return native::live_count; }

void raise(Signal& signal) {
  __atomic_store_n(&signal.raised, 1, __ATOMIC_SEQ_CST);
  syscall(SYS_futex, &signal.raised, FUTEX_WAKE_PRIVATE, INT_MAX);
}

void await(Signal& signal) {
  while (__atomic_load_n(&signal.raised, __ATOMIC_SEQ_CST) == 0) {
    syscall(SYS_futex, &signal.raised, FUTEX_WAIT_PRIVATE, 0, nullptr);
  }
}

void settle(std::chrono::nanoseconds) {
  const timespec pause{.tv_sec = 0, .tv_nsec = 200'000};
  syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &pause, nullptr);
}

void rest() { settle({}); }

void interrupt_after(std::uint32_t operations, void (*handler)(void*), void* argument) {
  native::pending_interrupt = {operations, handler, argument};
}

void set_hooks(const Hooks& hooks) { native::hooks = hooks; }

void note_read(const std::uint64_t* word) { __tsan_read8(const_cast<std::uint64_t*>(word)); }
void note_write(std::uint64_t* word) { __tsan_write8(word); }
void release(const void* key) { __tsan_release(const_cast<void*>(key)); }
void acquire(const void* key) { __tsan_acquire(const_cast<void*>(key)); }

}  // namespace poolcheck::scheduler
