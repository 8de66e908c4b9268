// Finds the option of the lowest rank, eight threads at a time.
#pragma once

#include <smmintrin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "core/lanes.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

// A rank is below this, and the lowest goes first.
inline constexpr std::uint16_t kRankLimit = 0x8000;

// By the bits of an octet: kRankLimit for each thread that is not in it.
alignas(Lanes) inline constexpr auto kAbsent = [] {
  std::array<std::array<std::uint16_t, kLaneCount>, 256> table{};
  for (std::size_t bits = 0; bits < table.size(); ++bits) {
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      table[bits][lane] = (bits >> lane & 1) != 0 ? 0 : kRankLimit;
    }
  }
  return table;
}();

// The rank in the low half, and its lane above that.
inline std::uint32_t lowest_of(Lanes ranks, std::uint8_t members) {
  const Lanes absent = *reinterpret_cast<const Lanes*>(kAbsent[members].data());
  return _mm_cvtsi128_si32(_mm_minpos_epu16(__m128i(ranks | absent)));
}

template <class RanksOf>
[[gnu::noinline, gnu::flatten]] ThreadId first_of_many(const ThreadSet& options, RanksOf ranks_of) {
  std::uint32_t best = ~0U;
  const std::size_t octets = (run.slots + kLaneCount - 1) / kLaneCount;
  for (std::size_t octet = 0; octet < octets; ++octet) {
    if (options.octet(octet) == 0) continue;
    const std::uint32_t lowest = lowest_of(ranks_of(octet), options.octet(octet));
    best = std::min<std::uint32_t>(best, std::rotl(lowest, 16) + octet * kLaneCount);
  }
  return static_cast<ThreadId>(best);
}

// The option of the lowest rank. `ranks_of` takes an octet's number.
template <class RanksOf>
ThreadId first_by_rank(const ThreadSet& options, RanksOf ranks_of) {
  if (run.slots > kLaneCount) [[unlikely]] {
    return first_of_many(options, ranks_of);
  }
  return lowest_of(ranks_of(0), options.octet(0)) >> 16;
}

}  // namespace poolcheck::scheduler
