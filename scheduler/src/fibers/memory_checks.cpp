// This engine's checks on memory, and the rest of ThreadSanitizer's interface.
#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/interpose.hpp"
#include "core/plain_access.hpp"
#include "core/racy_accesses.hpp"
#include "core/recorder.hpp"
#include "fibers/call_patches.hpp"
#include "fibers/heap.hpp"
#include "fibers/private_stacks.hpp"
#include "fibers/race_detector.hpp"

namespace poolcheck::scheduler {

// The model's own clocks are the ones that the detector reads.
void engine::released(const void* /*key*/) {}
void engine::acquired(const void* /*key*/) {}
void engine::suspend_checks(bool /*suspended*/) {}

// The next batch puts the calls back, and changing code costs as much as many schedules' calls.
void engine::skip_hook(Site site, void* hook) {
  if (run.is_in_long_batch) erase_call(site, hook, Patch::until_undone);
}

void engine::check_not_freed(Thread& self, std::uintptr_t address) {
  if (run.rules.memory_checks && is_freed(address)) [[unlikely]] {
    end_by_use_after_free(self, address, 1, AccessKind::atomic_write, self.pending.site, "");
  }
}

[[gnu::noinline, gnu::flatten]] static void check_slowly(Thread& self, std::uintptr_t address,
                                                         std::size_t size, AccessKind kind) {
  engine::check_access(self, address, size, kind, self.pending.site);
}

bool engine::check_atomic_access(Thread& self, std::uintptr_t address, std::size_t size,
                                 AccessKind kind) {
  if (accesses_are_routine() && (is_private(self, address, size) ||
                                 try_check_quickly(self, address, size, kind, Look::closer))) {
    return true;
  }
  check_slowly(self, address, size, kind);
  return false;
}

void engine::check_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                          Site site) {
  if (!run.rules.memory_checks) return;
  if (is_freed(address)) end_by_use_after_free(self, address, size, kind, site, "");
  if (!run.past_checkpoint) return;
  if (is_recording()) {
    record_if_earlier_access(self, address, size, kind, site);
    record_if_racy_access(self, address, size, kind, site);
  }
  check_for_races(self, address, size, kind, site);
}

bool engine::try_routine_access(Thread& self, std::uintptr_t address, std::size_t size,
                                AccessKind kind, Look look) {
  if (is_private(self, address, size)) return true;
  if (size < kWord && look == Look::glance) return false;
  if (size <= kWord) return try_check_quickly(self, address, size, kind, look);
  return try_check_words_quickly(self, address, size, kind, look);
}

POOLCHECK_EXPORT void __tsan_init() {}
POOLCHECK_EXPORT void __tsan_func_entry(void* /*caller*/) {
  erase_call(POOLCHECK_SITE, reinterpret_cast<void*>(&__tsan_func_entry), Patch::lasting);
}
POOLCHECK_EXPORT void __tsan_func_exit() {
  erase_call(POOLCHECK_SITE, reinterpret_cast<void*>(&__tsan_func_exit), Patch::lasting);
}

// Annotations, by which a program vouches for synchronisation that no instrumentation sees.
POOLCHECK_EXPORT void __tsan_acquire(void* key) {
  if (current != nullptr) acquire(key);
}
POOLCHECK_EXPORT void __tsan_release(void* key) {
  if (current != nullptr) release(key);
}
POOLCHECK_EXPORT void __tsan_ignore_thread_begin() {
  if (current == nullptr) return;
  ++current->unchecked_depth;
  set_accesses_routine(false);
}
POOLCHECK_EXPORT void __tsan_ignore_thread_end() {
  if (current != nullptr) --current->unchecked_depth;
}
POOLCHECK_EXPORT void AnnotateHappensBefore(const char* /*file*/, int /*line*/, void* key) {
  __tsan_release(key);
}
POOLCHECK_EXPORT void AnnotateHappensAfter(const char* /*file*/, int /*line*/, void* key) {
  __tsan_acquire(key);
}
POOLCHECK_EXPORT void __tsan_mutex_post_lock(void* mutex, unsigned flags, int /*recursion*/) {
  constexpr unsigned kTryLockFailed = 1 << 5;
  if ((flags & kTryLockFailed) == 0) __tsan_acquire(mutex);
}
POOLCHECK_EXPORT int __tsan_mutex_pre_unlock(void* mutex, unsigned /*flags*/) {
  __tsan_release(mutex);
  return 0;
}

#define POOLCHECK_IGNORED_ANNOTATION(name) \
  POOLCHECK_EXPORT void __tsan_mutex_##name(void* /*mutex*/, unsigned /*flags*/) {}
POOLCHECK_IGNORED_ANNOTATION(create)
POOLCHECK_IGNORED_ANNOTATION(destroy)
POOLCHECK_IGNORED_ANNOTATION(pre_lock)
POOLCHECK_IGNORED_ANNOTATION(post_unlock)
POOLCHECK_IGNORED_ANNOTATION(pre_signal)
POOLCHECK_IGNORED_ANNOTATION(post_signal)
POOLCHECK_IGNORED_ANNOTATION(pre_divert)
POOLCHECK_IGNORED_ANNOTATION(post_divert)

}  // namespace poolcheck::scheduler
