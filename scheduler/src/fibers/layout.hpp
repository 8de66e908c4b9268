// Heaps and stacks are at fixed addresses, so that a program that hashes or compares addresses
// behaves the same in every process. The kernel puts nothing of its own near them.
#pragma once

#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// One heap for each thread slot, and a last one for the host.
inline constexpr std::uintptr_t kHeapsBegin = 0x1000'0000'0000;
inline constexpr std::uintptr_t kHeapSpan = std::uintptr_t{8} << 30;
inline constexpr std::size_t kHeapCount = kMaxThreads + 1;
inline constexpr std::uintptr_t kHeapsSpan = kHeapCount * kHeapSpan;

// One byte for each 16 bytes of heap: not zero once freed.
inline constexpr std::uintptr_t kFreedMapBegin = 0x1800'0000'0000;
inline constexpr std::uintptr_t kGranule = 16;

// The gap below each stack is left unmapped, so an overflow faults.
inline constexpr std::uintptr_t kStacksBegin = 0x2000'0000'0000;
inline constexpr std::uintptr_t kStackSpan = 64 << 20;

}  // namespace poolcheck::scheduler
