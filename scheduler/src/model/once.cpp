// One-time initialisation: pthread_once, and the guards of function-local statics.
#include <cxxabi.h>
#include <pthread.h>

#include "core/fairness.hpp"
#include "core/interpose.hpp"
#include "core/objects.hpp"
#include "core/ordering.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "entry_names.hpp"
#include "model/memory.hpp"

POOLCHECK_EXPORT int POOLCHECK_GUARD(acquire)(__cxxabiv1::__guard* guard);
POOLCHECK_EXPORT void POOLCHECK_GUARD(release)(__cxxabiv1::__guard* guard) noexcept;
POOLCHECK_EXPORT void POOLCHECK_GUARD(abort)(__cxxabiv1::__guard* guard) noexcept;

namespace poolcheck::scheduler {
namespace {

// A word of the program's with a bit for "in progress" and one for "done", where the library that
// owns the word has them.
template <class Word, Word Busy, Word Done>
struct Once {
  // True if the caller is to do the work.
  static bool begin(Thread& self, Word& word, Site site) {
    if ((word & Done) == 0) {
      announce(self, OperationKind::once, site, &word, ObjectKind::once);
      await_available(self, (word & Busy) == 0, kNever);
    }
    Object& object = object_at(&word);
    engine::check_not_freed(self, object.address);
    acquire_from(self, object.clock);
    if ((word & Done) != 0) return false;
    word = Busy;
    object.holder = self.id;
    make_unavailable(object);
    return true;
  }

  static void end(Thread& self, Word& word, bool done) {
    Object& object = object_at(&word);
    word = done ? Done : 0;
    object.holder = kNoThread;
    release_to(self, object.clock);
    make_available(object);
    note_change();
  }
};

using PthreadOnce = Once<pthread_once_t, 1, 2>;
using StaticGuard = Once<__cxxabiv1::__guard, 0x100, 1>;

}  // namespace

POOLCHECK_EXPORT int pthread_once(pthread_once_t* once, void (*work)()) {
  if (current == nullptr) {
    // By its other name, past ThreadSanitizer's version, which gives the word another meaning.
    return POOLCHECK_LOOK_UP(pthread_once, dlvsym(RTLD_NEXT, "__pthread_once", "GLIBC_2.2.5"))(
        once, work);
  }
  if (!PthreadOnce::begin(*current, *once, POOLCHECK_SITE)) return 0;
  // If the work throws, the next caller tries again.
  struct Attempt {
    pthread_once_t& once;
    bool done = false;
    ~Attempt() { PthreadOnce::end(*current, once, done); }
  } attempt{*once};
  work();
  attempt.done = true;
  return 0;
}

POOLCHECK_EXPORT int POOLCHECK_GUARD(acquire)(__cxxabiv1::__guard* guard) {
  if (current == nullptr)
    return POOLCHECK_LOOK_UP(POOLCHECK_GUARD(acquire),
                             dlsym(RTLD_NEXT, "__cxa_guard_acquire"))(guard);
  return StaticGuard::begin(*current, *guard, POOLCHECK_SITE) ? 1 : 0;
}

POOLCHECK_EXPORT void POOLCHECK_GUARD(release)(__cxxabiv1::__guard* guard) noexcept {
  if (current == nullptr)
    return POOLCHECK_LOOK_UP(POOLCHECK_GUARD(release),
                             dlsym(RTLD_NEXT, "__cxa_guard_release"))(guard);
  // The compiler's fast path is an acquire load of the first byte.
  write_location(
      *current, object_at(guard),
      {.before = 0, .after = 1, .order = __ATOMIC_RELEASE, .size = 1, .may_race = false});
  StaticGuard::end(*current, *guard, true);
}

POOLCHECK_EXPORT void POOLCHECK_GUARD(abort)(__cxxabiv1::__guard* guard) noexcept {
  if (current == nullptr)
    return POOLCHECK_LOOK_UP(POOLCHECK_GUARD(abort), dlsym(RTLD_NEXT, "__cxa_guard_abort"))(guard);
  StaticGuard::end(*current, *guard, false);
}

}  // namespace poolcheck::scheduler
