#include <pthread.h>

#include <cstring>

#include "core/fairness.hpp"
#include "core/interpose.hpp"
#include "core/ordering.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"

namespace poolcheck::scheduler {
namespace {

// glibc's pthread_barrier_init leaves the count in the third word.
std::uint32_t parties_of(const pthread_barrier_t& barrier) {
  std::uint32_t count = 0;
  std::memcpy(&count, barrier.__size + 2 * sizeof count, sizeof count);
  return count;
}

}  // namespace

POOLCHECK_EXPORT int pthread_barrier_wait(pthread_barrier_t* barrier) {
  if (current == nullptr) return POOLCHECK_REAL(pthread_barrier_wait)(barrier);
  Thread& self = *current;
  Object& object =
      announce(self, OperationKind::wait, POOLCHECK_SITE, barrier, ObjectKind::barrier);
  take_turn(self);
  engine::check_not_freed(self, object.address);
  release_to(self, object.clock);
  note_change();
  if (object.waiting.size() + 1 < parties_of(*barrier)) {
    self.pending.kind = OperationKind::wake;
    await_wake(self, kNever, Spurious::never);
    engine::acquired(&object.clock);
    return 0;
  }
  // Each waiter takes this round's clock now, before a quick thread adds the next round to it.
  for (const ThreadId id : object.waiting) {
    object.clock.pass_to(*threads[id].clock);
    wake(self, object, threads[id]);
  }
  acquire_from(self, object.clock);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

}  // namespace poolcheck::scheduler
