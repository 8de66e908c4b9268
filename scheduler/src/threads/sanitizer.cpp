// Tells ThreadSanitizer what the model has ordered and what the program has touched, and turns its
// reports into outcomes. It never sees a lock or a fence, so it cannot misread one.
#include "threads/sanitizer.hpp"

#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/interpose.hpp"
#include "core/mapped.hpp"
#include "core/recorder.hpp"
#include "poolcheck/scheduler/sanitizer_report.hpp"

#pragma GCC visibility push(default)
extern "C" {
void __tsan_acquire(void* key);
void __tsan_release(void* key);
void __tsan_func_entry(void* caller);
void __tsan_func_exit();
void __tsan_read1_pc(void* address, void* site);
void __tsan_read2_pc(void* address, void* site);
void __tsan_read4_pc(void* address, void* site);
void __tsan_write1_pc(void* address, void* site);
void __tsan_write2_pc(void* address, void* site);
void __tsan_write4_pc(void* address, void* site);
void __tsan_read_range_pc(void* address, std::size_t size, void* site);
void __tsan_write_range_pc(void* address, std::size_t size, void* site);
char __real___tsan_atomic8_load(const volatile char* address, int order);
char __real___tsan_atomic8_fetch_add(volatile char* address, char operand, int order);
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);
}

namespace __tsan {
struct ReportDesc;
bool OnReport(const ReportDesc* report, bool suppressed);
}  // namespace __tsan
#pragma GCC visibility pop

namespace poolcheck::scheduler {
namespace {

constinit ReservedVector<ThreadId, 1 << 20> slot_by_creation;

// A range that is less than a word is recorded byte by byte, and the bytes evict one another.
void check_plain(void* address, std::size_t size, bool writes, void* caller) {
  switch (reinterpret_cast<std::uintptr_t>(address) % 8 + size <= 8 ? size : 0) {
    case 1: return (writes ? __tsan_write1_pc : __tsan_read1_pc)(address, caller);
    case 2: return (writes ? __tsan_write2_pc : __tsan_read2_pc)(address, caller);
    case 4: return (writes ? __tsan_write4_pc : __tsan_read4_pc)(address, caller);
    default: return (writes ? __tsan_write_range_pc : __tsan_read_range_pc)(address, size, caller);
  }
}

Access in_our_terms(Access access) {
  const std::size_t number = access.thread;
  access.thread =
      number != 0 && number <= slot_by_creation.size() ? slot_by_creation[number - 1] : 0;
  return access;
}

}  // namespace

void note_sanitizer_thread(const Thread& thread) { slot_by_creation.push_back(thread.id); }

void engine::released(const void* key) { __tsan_release(const_cast<void*>(key)); }
void engine::acquired(const void* key) { __tsan_acquire(const_cast<void*>(key)); }

bool engine::try_routine_access(Thread& /*self*/, std::uintptr_t /*address*/, std::size_t /*size*/,
                                AccessKind /*kind*/, Look /*look*/) {
  return false;
}
void engine::skip_hook(Site /*site*/, void* /*hook*/) {}

void engine::suspend_checks(bool suspended) {
  (suspended ? AnnotateIgnoreReadsBegin : AnnotateIgnoreReadsEnd)(__FILE__, __LINE__);
}

void engine::check_not_freed(Thread& self, std::uintptr_t address) {
  check_access(self, address, 1, AccessKind::atomic_read, self.pending.site);
}

bool engine::check_atomic_access(Thread& self, std::uintptr_t address, std::size_t size,
                                 AccessKind kind) {
  check_access(self, address, size, kind, self.pending.site);
  return false;
}

void engine::check_access(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                          Site site) {
  if (!run.rules.memory_checks) return;
  if (is_recording()) record_if_earlier_access(self, address, size, kind, site);
  auto* bytes = reinterpret_cast<char*>(address);
  auto* caller = reinterpret_cast<void*>(site);
  if (kind == AccessKind::read || kind == AccessKind::write) {
    return check_plain(bytes, size, kind == AccessKind::write, caller);
  }
  // Relaxed and changing nothing, so it only marks the place as accessed.
  __tsan_func_entry(caller);
  if (kind == AccessKind::atomic_read) {
    __real___tsan_atomic8_load(bytes, __ATOMIC_RELAXED);
  } else {
    __real___tsan_atomic8_fetch_add(bytes, 0, __ATOMIC_RELAXED);
  }
  __tsan_func_exit();
}

// Symbols are looked up elsewhere, once, and not in every schedule.
POOLCHECK_EXPORT const char* __tsan_default_options() {
  return "symbolize=0:report_thread_leaks=0:detect_deadlocks=0:atexit_sleep_ms=0";
}

}  // namespace poolcheck::scheduler

// True keeps ThreadSanitizer from printing the report.
bool __tsan::OnReport(const ReportDesc* report, bool /*suppressed*/) {
  using namespace poolcheck::scheduler;
  if (current == nullptr || run.ended || !run.rules.memory_checks) return true;
  const auto read = read_sanitizer_report(const_cast<ReportDesc*>(report));
  if (read && (read->ending != Ending::data_race || run.rules.race_checks)) {
    found_by_sanitizer(read->ending, in_our_terms(read->culprit), in_our_terms(read->earlier));
  }
  return true;
}
