// Correct code that ThreadSanitizer would report, because it cannot see how the code is ordered.
#include <dlfcn.h>

#include <atomic>

#include "native/run_state.hpp"
#include "native/sanitizer.hpp"
#include "worker/worker.hpp"

namespace poolcheck::stress::native {
namespace {

// The same moment on the wall clock.
timespec wall_deadline(clockid_t clock, const timespec& deadline) {
  constexpr long kSecond = 1'000'000'000;
  timespec now{}, wall{};
  clock_gettime(clock, &now);
  clock_gettime(CLOCK_REALTIME, &wall);
  const long nanoseconds = wall.tv_nsec + deadline.tv_nsec - now.tv_nsec + kSecond;
  return {.tv_sec = wall.tv_sec + deadline.tv_sec - now.tv_sec - 1 + nanoseconds / kSecond,
          .tv_nsec = nanoseconds % kSecond};
}

}  // namespace

// It ignores fences. Once there has been one, no report of this program can be trusted.
POOLCHECK_INTERPOSE void __wrap___tsan_atomic_thread_fence(int) {
  if (run_state != nullptr) channel().fence_seen = true;
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

// It does not know the waits that name a clock, so these become the ones that it knows.
POOLCHECK_INTERPOSE int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                                const timespec* deadline) noexcept {
  const timespec wall = wall_deadline(clock, *deadline);
  return pthread_mutex_timedlock(mutex, &wall);
}

POOLCHECK_INTERPOSE int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock,
                                                   const timespec* deadline) noexcept {
  const timespec wall = wall_deadline(clock, *deadline);
  return pthread_rwlock_timedrdlock(lock, &wall);
}

POOLCHECK_INTERPOSE int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock,
                                                   const timespec* deadline) noexcept {
  const timespec wall = wall_deadline(clock, *deadline);
  return pthread_rwlock_timedwrlock(lock, &wall);
}

POOLCHECK_INTERPOSE int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* deadline) {
  const timespec wall = wall_deadline(clock, *deadline);
  return sem_timedwait(semaphore, &wall);
}

// std::exception_ptr::_M_release. An exception's reference count is inside libstdc++, so its last
// owner seems to free it while another thread still reads it. A suppression would do as well, but
// costs a reading of the program's symbols in every child.
POOLCHECK_INTERPOSE void _ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(void* pointer) {
  static std::atomic<void*> original = nullptr;
  if (original == nullptr) original = dlsym(RTLD_NEXT, __func__);
  AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
  reinterpret_cast<void (*)(void*)>(original.load())(pointer);
  AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

}  // namespace poolcheck::stress::native
