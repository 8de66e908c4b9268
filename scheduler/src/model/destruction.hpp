// Use of a mutex or condition variable whose life is over.
#pragma once

#include "core/ending.hpp"
#include "core/engine.hpp"
#include "core/recorder.hpp"

namespace poolcheck::scheduler {

inline void check_usable(Thread& self, const void* object, bool destroyed, const char* what) {
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  engine::check_not_freed(self, address);
  if (destroyed && run.rules.memory_checks) [[unlikely]] {
    end_by_use_after_free(self, address, 1, AccessKind::atomic_write, self.pending.site, what);
  }
}

inline void note_destroyed(Thread& self, const void* object) {
  const auto address = reinterpret_cast<std::uintptr_t>(object);
  engine::check_not_freed(self, address);
  if (is_recording()) {
    record_if_earlier_access(self, address, 1, AccessKind::free, self.pending.site);
  }
}

}  // namespace poolcheck::scheduler
