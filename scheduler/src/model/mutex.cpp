// Mutexes and spin locks. A mutex keeps glibc's layout, so static initialisers and
// pthread_mutex_init work as they are.
#include "model/mutex.hpp"

#include <cerrno>

#include "core/ending.hpp"
#include "core/grain.hpp"
#include "core/interpose.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"
#include "model/destruction.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr int kDestroyedMutex = -1;
constexpr int kRobustMutex = 16;

int type_of(const pthread_mutex_t& mutex) { return mutex.__data.__kind & 3; }
int owner_tag(const Thread& thread) { return thread.id + 1; }
bool holds(const Thread& thread, const pthread_mutex_t& mutex) {
  return mutex.__data.__owner == owner_tag(thread);
}
bool can_nest(const Thread& thread, const pthread_mutex_t& mutex) {
  return type_of(mutex) == PTHREAD_MUTEX_RECURSIVE && holds(thread, mutex);
}

[[gnu::noinline]] void check_unusual_mutex(Thread& self, const pthread_mutex_t& mutex) {
  const bool destroyed = mutex.__data.__kind == kDestroyedMutex;
  check_usable(self, &mutex, destroyed, "a destroyed mutex");
  if (!destroyed) end_at(self.pending.site, Ending::unsupported, "robust mutexes");
}

void check_mutex(Thread& self, const pthread_mutex_t& mutex) {
  engine::check_not_freed(self, reinterpret_cast<std::uintptr_t>(&mutex));
  // A destroyed one has every bit set.
  if ((mutex.__data.__kind & kRobustMutex) != 0) [[unlikely]] {
    check_unusual_mutex(self, mutex);
  }
}

int try_lock_mutex(Thread& self, pthread_mutex_t& mutex, Site site) {
  require_fine_grain();
  Object& object = announce(self, OperationKind::try_lock, site, &mutex, ObjectKind::mutex);
  take_turn(self);
  if (!is_free(mutex) && !can_nest(self, mutex)) {
    check_mutex(self, mutex);
    this_step().result = StepResult::failed;
    return EBUSY;
  }
  take_mutex(self, object, mutex);
  return 0;
}

int await_mutex(Thread& self, pthread_mutex_t& mutex, bool nests, Time deadline, Site site) {
  Object& object = announce(self, OperationKind::lock, site, &mutex, ObjectKind::mutex);
  const auto available = [&] { return nests || is_free(mutex); };
  await_available(self, available(), deadline);
  if (deadline != kNever && !available()) {
    this_step().result = StepResult::timed_out;
    return ETIMEDOUT;
  }
  take_mutex(self, object, mutex);
  return 0;
}

[[gnu::noinline]] int lock_own_mutex(Thread& self, pthread_mutex_t& mutex, Time deadline,
                                     Site site) {
  if (type_of(mutex) == PTHREAD_MUTEX_ERRORCHECK) return EDEADLK;
  return await_mutex(self, mutex, can_nest(self, mutex), deadline, site);
}

// glibc's x86-64 spin lock is 1 when free.
int lock_spin(Thread& self, pthread_spinlock_t& lock, OperationKind kind, Site site) {
  Object& object = announce(self, kind, site, &lock, ObjectKind::mutex);
  if (kind == OperationKind::lock) {
    await_available(self, lock == 1, kNever);
  } else {
    take_turn(self);
  }
  engine::check_not_freed(self, object.address);
  if (lock != 1) {
    this_step().result = StepResult::failed;
    return EBUSY;
  }
  lock = 0;
  object.holder = self.id;
  make_unavailable(object);
  acquire_from(self, object.clock);
  return 0;
}

}  // namespace

bool is_free(const pthread_mutex_t& mutex) { return mutex.__data.__owner == 0; }

void take_mutex(Thread& self, Object& object, pthread_mutex_t& mutex) {
  check_mutex(self, mutex);
  mutex.__data.__owner = owner_tag(self);
  ++mutex.__data.__count;
  object.holder = self.id;
  make_unavailable(object);
  acquire_from(self, object.clock);
}

int release_mutex(Thread& self, Object& object, pthread_mutex_t& mutex) {
  check_mutex(self, mutex);
  if (!holds(self, mutex)) [[unlikely]] {
    const int type = type_of(mutex);
    if (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
    end_at(self.pending.site, Ending::crash, "unlock of a mutex that this thread does not hold");
  }
  if (--mutex.__data.__count != 0) return 0;
  mutex.__data.__owner = 0;
  object.holder = kNoThread;
  release_to(self, object.clock);
  make_available(object);
  return 0;
}

int lock_mutex(Thread& self, pthread_mutex_t& mutex, Time deadline, Site site) {
  if (holds(self, mutex)) [[unlikely]] {
    return lock_own_mutex(self, mutex, deadline, site);
  }
  return await_mutex(self, mutex, false, deadline, site);
}

POOLCHECK_HOT_EXPORT int pthread_mutex_lock(pthread_mutex_t* mutex) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_mutex_lock)(mutex);
  return lock_mutex(*current, *mutex, kNever, POOLCHECK_SITE);
}

POOLCHECK_HOT_EXPORT int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_mutex_trylock)(mutex);
  return try_lock_mutex(*current, *mutex, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock,
                                             const timespec* until) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_mutex_clocklock)(mutex, clock, until);
  return lock_mutex(*current, *mutex, deadline_at(clock, until), POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until) {
  return ::pthread_mutex_clocklock(mutex, CLOCK_REALTIME, until);
}

POOLCHECK_HOT_EXPORT int pthread_mutex_unlock(pthread_mutex_t* mutex) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_mutex_unlock)(mutex);
  Thread& self = *current;
  Object& object = announce(self, OperationKind::unlock, POOLCHECK_SITE, mutex, ObjectKind::mutex);
  take_unseen_turn(self);
  if (!watches_plain_accesses()) note_change();  // For all that we know.
  return release_mutex(self, object, *mutex);
}

POOLCHECK_EXPORT int pthread_mutex_destroy(pthread_mutex_t* mutex) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_mutex_destroy)(mutex);
  Thread& self = *current;
  require_fine_grain();
  announce(self, OperationKind::destroy, POOLCHECK_SITE, mutex, ObjectKind::mutex);
  take_turn(self);
  if (!is_free(*mutex)) return EBUSY;
  note_destroyed(self, mutex);
  mutex->__data.__kind = kDestroyedMutex;
  return 0;
}

POOLCHECK_EXPORT int pthread_spin_lock(pthread_spinlock_t* lock) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_spin_lock)(lock);
  return lock_spin(*current, *lock, OperationKind::lock, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_spin_trylock(pthread_spinlock_t* lock) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_spin_trylock)(lock);
  return lock_spin(*current, *lock, OperationKind::try_lock, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int pthread_spin_unlock(pthread_spinlock_t* lock) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_spin_unlock)(lock);
  Thread& self = *current;
  Object& object = announce(self, OperationKind::unlock, POOLCHECK_SITE, lock, ObjectKind::mutex);
  take_turn(self);
  engine::check_not_freed(self, object.address);
  *lock = 1;
  object.holder = kNoThread;
  release_to(self, object.clock);
  make_available(object);
  return 0;
}

}  // namespace poolcheck::scheduler
