// How finely a schedule is divided. Nobody can tell whether a thread was delayed just before it
// unlocks, spawns or exits, unless by a try-lock or the like, so a coarse schedule offers no choice
// there. That leaves more of the search for the choices that matter. With memory checks off, a
// coarse schedule does not watch plain accesses either, which only a spin on one would miss.
#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

enum class Grain : std::uint8_t { fine, coarse };

// The program has done something that a coarse schedule would not do justice to. The rest of the
// batch is fine.
inline void require_fine_grain() { run.needs_fine_grain = true; }

inline bool watches_plain_accesses() { return run.rules.memory_checks || !run.is_coarse; }

}  // namespace poolcheck::scheduler
