// Short names for what each thread has announced, side by side, so that a strategy can weigh eight
// threads at once. Two things may share a name, which costs a strategy a little and nothing else.
#pragma once

#include <array>
#include <cstdint>

#include "core/lanes.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// Where the kernel loads a library may differ from run to run, and a search must not.
constexpr std::uintptr_t steady_part_of(std::uintptr_t address) {
  constexpr std::uintptr_t kFirstMovable = 0x4000'0000'0000;
  return address < kFirstMovable ? address : address & 0xfff;
}

// An object, with flags for what is done to it.
using ObjectKey = std::uint16_t;
inline constexpr ObjectKey kLoads = 1;
inline constexpr ObjectKey kWrites = 2;  // A lock does too.
inline constexpr ObjectKey kKeyFlags = kLoads | kWrites;
inline constexpr ObjectKey kNoKey = kKeyFlags;  // No object has it.

constexpr ObjectKey key_of(std::uintptr_t address) {
  return static_cast<ObjectKey>(steady_part_of(address) * 0x9e3779b97f4a7c15 >> 48) & ~kKeyFlags;
}

constexpr ObjectKey flags_of(OperationKind kind) {
  using enum OperationKind;
  const bool writes = kind == store || kind == update || kind == lock || kind == try_lock ||
                      kind == post || kind == access;
  return writes ? kWrites : kind == load ? kLoads : 0;
}

// An operation at a place in the code. It is the same wherever the code is loaded.
using Place = std::uint16_t;

constexpr Place place_of(std::uintptr_t site, OperationKind kind) {
  return static_cast<Place>((site & 0xfff) ^ static_cast<unsigned>(kind) << 11);
}

// What a strategy sees of an operation.
struct Caption {
  ObjectKey key = 0;
  Place place = 0;
};

struct alignas(64) Announcements {
  std::array<ObjectKey, kMaxThreads> keys;
  std::array<Place, kMaxThreads> places;
  std::array<std::uint16_t, kMaxThreads> lots;  // A strategy's random number, or 0 for none yet.
  ObjectKey latest;                             // Of the operation that ran last.

  // Whole lanes are written, since a narrow store would stall the strategy's wide load.
  void post(ThreadId id, Caption caption) {
    const std::size_t octet = id / kLaneCount;
    const Lanes own = only_lane(id % kLaneCount);
    lanes_of(keys, octet) = where(own, in_all_lanes(caption.key), lanes_of(keys, octet));
    lanes_of(places, octet) = where(own, in_all_lanes(caption.place), lanes_of(places, octet));
    lanes_of(lots, octet) &= ~own;
  }
};

inline constinit Announcements announcements{};

}  // namespace poolcheck::scheduler
