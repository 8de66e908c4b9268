// What every engine does when the program touches ordinary memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/grain.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

inline bool accesses_are_routine() { return run.routine_above <= kAccessesPerTurn; }
inline void set_accesses_routine(bool routine) {
  run.routine_above = routine ? run.access_alarm : std::numeric_limits<std::int32_t>::max();
}

inline void set_access_alarm(std::int32_t budget) {
  run.access_alarm = budget;
  set_accesses_routine(accesses_are_routine());
}

// For a call that a spin may make in place of that many accesses.
void spend_turn(Thread& self, std::int32_t accesses, Site site);

void plain_access(const volatile void* pointer, std::size_t size, AccessKind kind, Site site);

// A spinning thread keeps writing to its own stack, so that is no sign of life.
inline void note_if_shared_write(const Thread& self, std::uintptr_t address, AccessKind kind) {
  if (kind != AccessKind::write) return;
  // Without a branch, which would go either way.
  (address - self.stack_begin >= self.stack_size ? run.changed_at : run.wrote_own_stack_at) =
      run.steps;
}

// Does all that plain_access() would, in the usual case. It calls nothing.
inline bool try_plain_access(const volatile void* pointer, std::size_t size, AccessKind kind,
                             engine::Look look = engine::Look::closer) {
  const std::int32_t budget = run.access_budget;
  if (budget <= run.routine_above) [[unlikely]] {
    return false;
  }
  Thread& self = *run.running;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (!engine::try_routine_access(self, address, size, kind, look)) return false;
  run.access_budget = budget - 1;
  note_if_shared_write(self, address, kind);
  return true;
}

}  // namespace poolcheck::scheduler
