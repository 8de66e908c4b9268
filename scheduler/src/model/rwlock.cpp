// Read-write locks. As in glibc's default, a waiting writer does not hold back new readers.
#include <pthread.h>

#include <cerrno>

#include "core/interpose.hpp"
#include "core/objects.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"

namespace poolcheck::scheduler {
namespace {

enum class Purpose { read, write };

bool admits(const pthread_rwlock_t& lock, Purpose purpose) {
  return lock.__data.__cur_writer == 0 && (purpose == Purpose::read || lock.__data.__readers == 0);
}

// Readers release to a clock that only writers acquire, so that two readers stay unordered.
VectorClock& readers_clock(pthread_rwlock_t& lock) {
  return object_at(&lock.__data.__cur_writer).clock;
}

void update_contenders(const Object& object, const pthread_rwlock_t& lock) {
  for (const ThreadId id : object.waiting) {
    const bool reads = threads[id].pending.kind == OperationKind::read_lock;
    if (admits(lock, reads ? Purpose::read : Purpose::write)) {
      run.enabled.insert(id);
    } else {
      run.enabled.erase(id);
    }
  }
}

bool enter(Thread& self, Object& object, pthread_rwlock_t& lock, Purpose purpose) {
  engine::check_not_freed(self, object.address);
  if (!admits(lock, purpose)) return false;
  acquire_from(self, object.clock);
  if (purpose == Purpose::write) {
    lock.__data.__cur_writer = self.id + 1;
    acquire_from(self, readers_clock(lock));
  } else {
    ++lock.__data.__readers;
  }
  object.holder = self.id;
  update_contenders(object, lock);
  return true;
}

int lock_for(Purpose purpose, pthread_rwlock_t& lock, Time deadline, Site site) {
  Thread& self = *current;
  if (lock.__data.__cur_writer == self.id + 1) return EDEADLK;
  const auto kind = purpose == Purpose::read ? OperationKind::read_lock : OperationKind::lock;
  Object& object = announce(self, kind, site, &lock, ObjectKind::rwlock);
  await_available(self, admits(lock, purpose), deadline);
  if (enter(self, object, lock, purpose)) return 0;
  this_step().result = StepResult::timed_out;
  return ETIMEDOUT;
}

int try_lock_for(Purpose purpose, pthread_rwlock_t& lock, Site site) {
  Thread& self = *current;
  Object& object = announce(self, OperationKind::try_lock, site, &lock, ObjectKind::rwlock);
  take_turn(self);
  if (enter(self, object, lock, purpose)) return 0;
  this_step().result = StepResult::failed;
  return EBUSY;
}

}  // namespace

#define POOLCHECK_RWLOCK(side, purpose)                                                          \
  POOLCHECK_EXPORT int pthread_rwlock_##side##lock(pthread_rwlock_t* lock) {                     \
    if (current == nullptr) return POOLCHECK_REAL(pthread_rwlock_##side##lock)(lock);            \
    return lock_for(purpose, *lock, kNever, POOLCHECK_SITE);                                     \
  }                                                                                              \
  POOLCHECK_EXPORT int pthread_rwlock_try##side##lock(pthread_rwlock_t* lock) {                  \
    if (current == nullptr) return POOLCHECK_REAL(pthread_rwlock_try##side##lock)(lock);         \
    return try_lock_for(purpose, *lock, POOLCHECK_SITE);                                         \
  }                                                                                              \
  POOLCHECK_EXPORT int pthread_rwlock_clock##side##lock(pthread_rwlock_t* lock, clockid_t clock, \
                                                        const timespec* until) {                 \
    if (current == nullptr) {                                                                    \
      return POOLCHECK_REAL(pthread_rwlock_clock##side##lock)(lock, clock, until);               \
    }                                                                                            \
    return lock_for(purpose, *lock, deadline_at(clock, until), POOLCHECK_SITE);                  \
  }                                                                                              \
  POOLCHECK_EXPORT int pthread_rwlock_timed##side##lock(pthread_rwlock_t* lock,                  \
                                                        const timespec* until) {                 \
    return ::pthread_rwlock_clock##side##lock(lock, CLOCK_REALTIME, until);                      \
  }

POOLCHECK_RWLOCK(rd, Purpose::read)
POOLCHECK_RWLOCK(wr, Purpose::write)

POOLCHECK_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_rwlock_unlock)(lock);
  Thread& self = *current;
  Object& object = announce(self, OperationKind::unlock, POOLCHECK_SITE, lock, ObjectKind::rwlock);
  take_turn(self);
  engine::check_not_freed(self, object.address);
  if (lock->__data.__cur_writer == self.id + 1) {
    lock->__data.__cur_writer = 0;
    release_to(self, object.clock);
  } else if (lock->__data.__readers != 0) {
    --lock->__data.__readers;
    release_to(self, readers_clock(*lock));
  } else {
    return EPERM;
  }
  if (object.holder == self.id) object.holder = kNoThread;
  update_contenders(object, *lock);
  return 0;
}

}  // namespace poolcheck::scheduler
