// A small number for each of eight threads, worked on at once and without branches. A branch on
// anything random is mispredicted, and costs more than the rest of a choice.
#pragma once

#include <smmintrin.h>

#include <array>
#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

inline constexpr std::size_t kLaneCount = 8;
using Lanes [[gnu::vector_size(2 * kLaneCount), gnu::may_alias]] = std::uint16_t;

inline Lanes in_all_lanes(std::uint16_t value) { return Lanes{} + value; }
// All bits are set in each lane where they are equal.
inline Lanes equal(Lanes first, Lanes second) { return Lanes(first == second); }
inline Lanes where(Lanes mask, Lanes chosen, Lanes otherwise) {
  return Lanes(_mm_blendv_epi8(__m128i(otherwise), __m128i(chosen), __m128i(mask)));
}

// Threads 8 * `octet` to 8 * `octet` + 7.
inline Lanes& lanes_of(std::array<std::uint16_t, kMaxThreads>& numbers, std::size_t octet) {
  return reinterpret_cast<Lanes*>(numbers.data())[octet];
}

// All bits are set in that lane alone.
inline Lanes only_lane(std::size_t lane) {
  alignas(Lanes) static constexpr auto kMasks = [] {
    std::array<std::array<std::uint16_t, kLaneCount>, kLaneCount> masks{};
    for (std::size_t each = 0; each < kLaneCount; ++each) masks[each][each] = 0xffff;
    return masks;
  }();
  return *reinterpret_cast<const Lanes*>(kMasks[lane].data());
}

}  // namespace poolcheck::scheduler
