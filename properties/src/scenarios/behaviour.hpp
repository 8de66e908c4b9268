// What a schedule made the pool do, in terms that can be compared between scenarios.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::properties {

// A hash of one of these facts:
// - a thread went from this place to that one;
// - it stepped here while one other thread, or two, stood there;
// - this place was passed so many times.
using Behaviour = std::uint16_t;
inline constexpr std::size_t kBehaviourCount = std::size_t{1} << 16U;

// Some of them more than once.
std::vector<Behaviour> behaviours_of(std::span<const scheduler::Footprint> steps);

}  // namespace poolcheck::properties
