// Finds data races by happens-before. Each 8 bytes of memory remember up to four accesses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

void check_for_races(Thread& self, std::uintptr_t address, std::size_t size, AccessKind kind,
                     Site site);

// As a write, but it leaves no record: any later access is a use after free.
void check_free_for_races(Thread& self, std::uintptr_t address, std::size_t size, Site site);

// Records of earlier schedules need no clearing, since their ticks are all in the past.
void begin_race_detection();

}  // namespace poolcheck::scheduler
