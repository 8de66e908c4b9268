// POSIX semaphores. glibc keeps the count in the first word, so sem_init and sem_getvalue work
// as they are.
#include <semaphore.h>

#include "core/fairness.hpp"
#include "core/interpose.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"
#include "model/errors.hpp"

namespace poolcheck::scheduler {
namespace {

std::uint32_t count_of(const sem_t& semaphore) {
  return static_cast<std::uint32_t>(semaphore.__align);
}

bool take_unit(Thread& self, Object& object, sem_t& semaphore) {
  engine::check_not_freed(self, object.address);
  if (count_of(semaphore) == 0) return false;
  --semaphore.__align;
  if (count_of(semaphore) == 0) make_unavailable(object);
  acquire_from(self, object.clock);
  return true;
}

int wait_for_unit(Thread& self, sem_t& semaphore, Time deadline, Site site) {
  Object& object = announce(self, OperationKind::acquire, site, &semaphore, ObjectKind::semaphore);
  await_available(self, count_of(semaphore) != 0, deadline);
  if (take_unit(self, object, semaphore)) return 0;
  this_step().result = StepResult::timed_out;
  return through_errno(ETIMEDOUT);
}

}  // namespace

POOLCHECK_EXPORT int sem_wait(sem_t* semaphore) {
  if (current == nullptr) return POOLCHECK_REAL(sem_wait)(semaphore);
  return wait_for_unit(*current, *semaphore, kNever, POOLCHECK_SITE);
}

POOLCHECK_EXPORT int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* until) {
  if (current == nullptr) return POOLCHECK_REAL(sem_clockwait)(semaphore, clock, until);
  return wait_for_unit(*current, *semaphore, deadline_at(clock, until), POOLCHECK_SITE);
}

POOLCHECK_EXPORT int sem_timedwait(sem_t* semaphore, const timespec* until) {
  return ::sem_clockwait(semaphore, CLOCK_REALTIME, until);
}

POOLCHECK_EXPORT int sem_trywait(sem_t* semaphore) {
  if (current == nullptr) return POOLCHECK_REAL(sem_trywait)(semaphore);
  Thread& self = *current;
  Object& object =
      announce(self, OperationKind::acquire, POOLCHECK_SITE, semaphore, ObjectKind::semaphore);
  take_turn(self);
  if (take_unit(self, object, *semaphore)) return 0;
  this_step().result = StepResult::failed;
  return through_errno(EAGAIN);
}

POOLCHECK_EXPORT int sem_post(sem_t* semaphore) {
  if (current == nullptr) return POOLCHECK_REAL(sem_post)(semaphore);
  Thread& self = *current;
  Object& object =
      announce(self, OperationKind::post, POOLCHECK_SITE, semaphore, ObjectKind::semaphore);
  take_turn(self);
  engine::check_not_freed(self, object.address);
  ++semaphore->__align;
  release_to(self, object.clock);
  make_available(object);
  note_change();
  return 0;
}

}  // namespace poolcheck::scheduler
