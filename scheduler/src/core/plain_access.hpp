// What every engine does when the program touches ordinary memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/grain.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// A loop on a volatile flag or on the clock makes no call that would let another thread run.
inline constexpr std::int32_t kAccessesPerTurn = 1024;

// Takes a step if the turn is used up, or if this access is one to be preempted at.
void consider_step(Thread& self, const volatile void* address, Site site);

inline void spend_turn(Thread& self, std::int32_t accesses, const volatile void* address,
                       Site site) {
  run.access_budget -= accesses;
  if (run.access_budget < run.access_alarm) [[unlikely]] {
    consider_step(self, address, site);
  }
}

void plain_access(const volatile void* pointer, std::size_t size, AccessKind kind, Site site);

// A spinning thread keeps writing to its own stack, so that is no sign of life.
inline void note_if_shared_write(const Thread& self, std::uintptr_t address, AccessKind kind) {
  if (kind != AccessKind::write) return;
  run.changed_at = address - self.stack_begin >= self.stack_size ? run.steps : run.changed_at;
}

// Does all that plain_access() would, in the usual case. It calls nothing, so it saves no
// registers.
inline bool try_plain_access(const volatile void* pointer, std::size_t size, AccessKind kind) {
  if (!run.accesses_are_routine || run.access_budget <= run.access_alarm) return false;
  Thread* self = current;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (self == nullptr || !engine::try_routine_access(*self, address, size, kind)) return false;
  --run.access_budget;
  note_if_shared_write(*self, address, kind);
  return true;
}

}  // namespace poolcheck::scheduler
