#include "core/plain_access.hpp"

#include <cstring>

#include "core/choices.hpp"
#include "core/grain.hpp"
#include "core/interpose.hpp"
#include "core/racy_accesses.hpp"
#include "core/turns.hpp"

namespace poolcheck::scheduler {
namespace {

// Takes a step if the turn is used up, or if this access is one to be preempted at.
[[gnu::noinline]] void consider_step(Thread& self, const volatile void* address, AccessKind kind,
                                     Site site) {
  if (!run.past_checkpoint) {
    run.access_budget = kAccessesPerTurn;
  } else if (run.access_budget < 0) {
    if (!run.rules.memory_checks) require_fine_grain();
    simple_step(self, OperationKind::spin, site);
  } else if (choose_access_step(reinterpret_cast<std::uintptr_t>(address))) {
    announce(self, OperationKind::access, site, address, ObjectKind::variable);
    self.pending.access = kind;
    if (kind != AccessKind::none) note_access_step(self);
    take_turn(self);
  }
}

bool sets_off_alarm(std::int32_t accesses) {
  run.access_budget -= accesses;
  return run.access_budget < run.access_alarm;
}

}  // namespace

void spend_turn(Thread& self, std::int32_t accesses, Site site) {
  if (sets_off_alarm(accesses)) consider_step(self, nullptr, AccessKind::none, site);
}

[[gnu::noinline, gnu::flatten]] void plain_access(const volatile void* pointer, std::size_t size,
                                                  AccessKind kind, Site site) {
  Thread* self = current;
  if (self == nullptr || !watches_plain_accesses()) return;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (sets_off_alarm(1)) [[unlikely]] {
    consider_step(*self, pointer, kind, site);
  }
  note_if_shared_write(*self, address, kind);
  engine::check_access(*self, address, size, kind, site);
}

[[gnu::flatten]] static void range_access(const void* begin, std::size_t size, AccessKind kind,
                                          Site site) {
  if (!try_plain_access(begin, size, kind)) plain_access(begin, size, kind, site);
}

// The compiler leaves these calls uninstrumented. The program is linked with --wrap for each.
POOLCHECK_EXPORT void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  if (size != 0) {
    range_access(from, size, AccessKind::read, POOLCHECK_SITE);
    range_access(to, size, AccessKind::write, POOLCHECK_SITE);
  }
  return POOLCHECK_REAL(memmove)(to, from, size);
}

POOLCHECK_EXPORT void* __wrap_memcpy(void* to, const void* from, std::size_t size)
    __attribute__((alias("__wrap_memmove")));

POOLCHECK_EXPORT void* __wrap_memset(void* to, int byte, std::size_t size) {
  if (size != 0) range_access(to, size, AccessKind::write, POOLCHECK_SITE);
  return POOLCHECK_REAL(memset)(to, byte, size);
}

}  // namespace poolcheck::scheduler
