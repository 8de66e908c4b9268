// Condition variables. They keep glibc's layout, so pthread_cond_init works as it is.
#include <pthread.h>

#include <cerrno>

#include "core/interpose.hpp"
#include "core/objects.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"
#include "model/destruction.hpp"
#include "model/mutex.hpp"

#define POOLCHECK_REAL_CONDITION(name) POOLCHECK_REAL_VERSION(name, "GLIBC_2.3.2")

namespace poolcheck::scheduler {
namespace {

// Bits of __wrefs, with the meaning that glibc gives them.
constexpr unsigned kMonotonicCondition = 2;
constexpr unsigned kDestroyedCondition = 4;

void check_condition(Thread& self, const pthread_cond_t& condition) {
  check_usable(self, &condition, (condition.__data.__wrefs & kDestroyedCondition) != 0,
               "a destroyed condition variable");
}

// As in glibc, destroying a condition variable blocks until its waiters have left.
void unblock_destroyer(Object& object) {
  if (object.holder != kNoThread && object.waiting.empty()) run.enabled.insert(object.holder);
}

// A woken thread can do nothing until it has the mutex, so it moves straight to the mutex's queue.
void notify(Thread& self, Object& object, Thread& waiter) {
  wake(self, object, waiter);
  Object& mutex = *waiter.mutex_to_retake;
  set_pending(waiter, OperationKind::lock, mutex, ObjectKind::mutex, waiter.pending.site);
  mutex.waiting.insert(waiter.id);
  run.enabled.erase_if(!is_free(*reinterpret_cast<pthread_mutex_t*>(mutex.address)), waiter.id);
}

int notify_waiters(Thread& self, pthread_cond_t& condition, OperationKind kind, Site site) {
  Object& object = announce(self, kind, site, &condition, ObjectKind::condition);
  take_turn(self);
  check_condition(self, condition);
  if (object.waiting.empty()) {
    this_step().result = StepResult::unheard;
  } else if (kind == OperationKind::notify_one) {
    Thread& waiter = choose_waiter(self, object.waiting);
    this_step().other = waiter.id;
    notify(self, object, waiter);
  } else {
    for (const ThreadId id : object.waiting) notify(self, object, threads[id]);
  }
  unblock_destroyer(object);
  return 0;
}

[[gnu::noinline]] void lock_again(Thread& self, pthread_mutex_t& mutex, Site site) {
  lock_mutex(self, mutex, kNever, site);
}

int wait_on(Thread& self, pthread_cond_t& condition, pthread_mutex_t& mutex, Time deadline,
            Site site) {
  Object& object = announce(self, OperationKind::wait, site, &condition, ObjectKind::condition);
  Object& lock = object_at(&mutex);
  self.mutex_to_retake = &lock;
  take_turn(self);
  check_condition(self, condition);
  if (const int error = release_mutex(self, lock, mutex)) return error;

  self.pending.kind = OperationKind::wake;
  const Wake wake = await_wake(self, deadline, Spurious::possible);
  if (wake == Wake::prompted) {
    // One turn, but a report shows it as the two steps that it is.
    ++run.steps;
    if (is_recording()) record_step(self);
    lock.waiting.erase(self.id);
    take_mutex(self, lock, mutex);
    return 0;
  }
  unblock_destroyer(object);
  lock_again(self, mutex, site);
  return wake == Wake::timed_out ? ETIMEDOUT : 0;
}

}  // namespace

POOLCHECK_HOT_EXPORT int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {
  if (current == nullptr) return POOLCHECK_REAL_CONDITION(pthread_cond_wait)(condition, mutex);
  return wait_on(*current, *condition, *mutex, kNever, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            clockid_t clock, const timespec* until) {
  if (current == nullptr) {
    return POOLCHECK_REAL(pthread_cond_clockwait)(condition, mutex, clock, until);
  }
  if (!is_valid(*until)) return EINVAL;
  return wait_on(*current, *condition, *mutex, deadline_at(clock, until), POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex,
                                            const timespec* until) {
  const bool monotonic = (condition->__data.__wrefs & kMonotonicCondition) != 0;
  return ::pthread_cond_clockwait(condition, mutex, monotonic ? CLOCK_MONOTONIC : CLOCK_REALTIME,
                                  until);
}

POOLCHECK_HOT_EXPORT int pthread_cond_signal(pthread_cond_t* condition) {
  if (current == nullptr) return POOLCHECK_REAL_CONDITION(pthread_cond_signal)(condition);
  return notify_waiters(*current, *condition, OperationKind::notify_one, POOLCHECK_SITE);
}

POOLCHECK_HOT_EXPORT int pthread_cond_broadcast(pthread_cond_t* condition) {
  if (current == nullptr) return POOLCHECK_REAL_CONDITION(pthread_cond_broadcast)(condition);
  return notify_waiters(*current, *condition, OperationKind::notify_all, POOLCHECK_SITE);
}

// libstdc++'s own only forward to those above. Taking their place shows where the program called
// from, so that strategies can tell one notify from another.
POOLCHECK_EXPORT int _ZNSt18condition_variable10notify_oneEv(pthread_cond_t* condition) noexcept
    __attribute__((weak, hot, alias("pthread_cond_signal")));
POOLCHECK_EXPORT int _ZNSt18condition_variable10notify_allEv(pthread_cond_t* condition) noexcept
    __attribute__((weak, hot, alias("pthread_cond_broadcast")));

POOLCHECK_EXPORT int pthread_cond_destroy(pthread_cond_t* condition) {
  if (current == nullptr) return POOLCHECK_REAL_CONDITION(pthread_cond_destroy)(condition);
  Thread& self = *current;
  Object& object =
      announce(self, OperationKind::destroy, POOLCHECK_SITE, condition, ObjectKind::condition);
  take_turn(self);
  if (!object.waiting.empty()) {
    object.holder = self.id;
    run.enabled.erase(self.id);
    take_turn(self);
    object.holder = kNoThread;
  }
  note_destroyed(self, condition);
  condition->__data.__wrefs |= kDestroyedCondition;
  return 0;
}

}  // namespace poolcheck::scheduler
