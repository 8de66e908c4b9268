// <threads.h>. glibc builds it on pthreads by internal calls, which would bypass the model.
#include <pthread.h>
#include <sched.h>
#include <threads.h>

#include <cerrno>
#include <cstdint>

#include "core/interpose.hpp"

namespace poolcheck::scheduler {
namespace {

int c11_result(int error) {
  switch (error) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ETIMEDOUT: return thrd_timedout;
    case ENOMEM: return thrd_nomem;
    default: return thrd_error;
  }
}

pthread_mutex_t* as_pthread(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* as_pthread(cnd_t* condition) {
  return reinterpret_cast<pthread_cond_t*>(condition);
}

}  // namespace

// On x86-64 an int comes back in the low half of the register that a pointer would fill.
POOLCHECK_EXPORT int thrd_create(thrd_t* thread, thrd_start_t routine, void* argument) {
  auto* start = reinterpret_cast<void* (*)(void*)>(reinterpret_cast<void (*)()>(routine));
  return c11_result(::pthread_create(thread, nullptr, start, argument));
}

POOLCHECK_EXPORT int thrd_join(thrd_t thread, int* result) {
  void* returned = nullptr;
  const int error = ::pthread_join(thread, &returned);
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return c11_result(error);
}

POOLCHECK_EXPORT int thrd_detach(thrd_t thread) { return c11_result(::pthread_detach(thread)); }
POOLCHECK_EXPORT void thrd_exit(int result) {
  ::pthread_exit(reinterpret_cast<void*>(static_cast<std::intptr_t>(result)));
}
POOLCHECK_EXPORT void thrd_yield() { ::sched_yield(); }
POOLCHECK_EXPORT int thrd_sleep(const timespec* duration, timespec* remaining) {
  return ::nanosleep(duration, remaining);
}

POOLCHECK_EXPORT int mtx_lock(mtx_t* mutex) {
  return c11_result(::pthread_mutex_lock(as_pthread(mutex)));
}
POOLCHECK_EXPORT int mtx_trylock(mtx_t* mutex) {
  return c11_result(::pthread_mutex_trylock(as_pthread(mutex)));
}
POOLCHECK_EXPORT int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return c11_result(::pthread_mutex_timedlock(as_pthread(mutex), until));
}
POOLCHECK_EXPORT int mtx_unlock(mtx_t* mutex) {
  return c11_result(::pthread_mutex_unlock(as_pthread(mutex)));
}
POOLCHECK_EXPORT void mtx_destroy(mtx_t* mutex) { ::pthread_mutex_destroy(as_pthread(mutex)); }

POOLCHECK_EXPORT int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c11_result(::pthread_cond_wait(as_pthread(condition), as_pthread(mutex)));
}
POOLCHECK_EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return c11_result(::pthread_cond_timedwait(as_pthread(condition), as_pthread(mutex), until));
}
POOLCHECK_EXPORT int cnd_signal(cnd_t* condition) {
  return c11_result(::pthread_cond_signal(as_pthread(condition)));
}
POOLCHECK_EXPORT int cnd_broadcast(cnd_t* condition) {
  return c11_result(::pthread_cond_broadcast(as_pthread(condition)));
}
POOLCHECK_EXPORT void cnd_destroy(cnd_t* condition) {
  ::pthread_cond_destroy(as_pthread(condition));
}

POOLCHECK_EXPORT void call_once(once_flag* flag, void (*work)()) {
  ::pthread_once(&flag->__data, work);
}
POOLCHECK_EXPORT int tss_create(tss_t* key, tss_dtor_t destructor) {
  return c11_result(::pthread_key_create(key, destructor));
}

}  // namespace poolcheck::scheduler
