// What goes wrong on purpose. Plain data: it is part of a scenario, and shrinks and replays with
// it.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

#include "poolcheck/faults/enum_set.hpp"

namespace poolcheck::faults {

enum class Kind : std::uint8_t {
  stall,
  throws,
  thread_create,
  close_race,
  spurious_wake,
  timeout,
  alloc,
};
using KindSet = EnumSet<Kind>;

inline constexpr KindSet kCheckDefaults{Kind::stall,      Kind::throws,        Kind::thread_create,
                                        Kind::close_race, Kind::spurious_wake, Kind::timeout};
inline constexpr KindSet kRunDefaults{Kind::spurious_wake};

struct KindInfo {
  Kind kind;
  std::string_view name;
  std::string_view effect;
};

// In the enumeration's order.
inline constexpr std::array<KindInfo, 7> kKinds{{
    {Kind::stall, "stall", "A worker stops for long, inside or between tasks"},
    {Kind::throws, "throw", "A task throws; so does copying one"},
    {Kind::thread_create, "thread-create", "The nth creation of a thread fails"},
    {Kind::close_race, "close-race", "A close lands inside a submit"},
    {Kind::spurious_wake, "spurious-wake", "A wait returns unprompted"},
    {Kind::timeout, "timeout", "A deadline passes while other threads could still run"},
    {Kind::alloc, "alloc", "The nth allocation inside a constructor or a submit fails"},
}};

constexpr std::string_view name(Kind kind) { return kKinds[static_cast<std::size_t>(kind)].name; }

// In virtual time. It outlasts a slow task and a short deadline.
inline constexpr std::chrono::milliseconds kStallTime{12};

// The faults that belong to a whole run. A throw or a close race belongs to one submit, which
// carries it. Counts start at 1, and 0 means never.
struct Plan {
  // The `stalled_worker`-th thread of the pool to reach its `stall_before`-th synchronising
  // operation stops there until no other thread can get any further.
  std::uint16_t stalled_worker = 0;
  std::uint16_t stall_before = 0;
  std::uint16_t failed_thread = 0;
  std::uint16_t failed_allocation = 0;
  bool spurious_wakes = false;
  bool early_timeouts = false;
  friend bool operator==(const Plan&, const Plan&) = default;
};

}  // namespace poolcheck::faults
