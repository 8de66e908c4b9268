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

[[gnu::always_inline]] inline void plain_access(const volatile void* pointer, std::size_t size,
                                                AccessKind kind, Site site) {
  Thread* self = current;
  if (self == nullptr || !watches_plain_accesses()) return;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  spend_turn(*self, 1, pointer, site);
  // A spinning thread keeps writing to its own stack, so that is no sign of life.
  if (kind == AccessKind::write && address - self->stack_begin >= self->stack_size) note_change();
  engine::check_access(*self, address, size, kind, site);
}

}  // namespace poolcheck::scheduler
