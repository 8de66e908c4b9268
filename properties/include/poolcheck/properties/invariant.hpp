// The promises that a pool is held to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "poolcheck/faults/enum_set.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::properties {

enum class Invariant : std::uint8_t {
  future_resolves,
  result_faithful,
  runs_at_most_once,
  accepted_runs,
  refused_never_runs,
  closed_refuses,
  close_wakes_submitters,
  cancel_cancels,
  stop_delivered,
  nothing_after_stopped,
  workers_joined,
  idle_means_idle,
  idle_is_quiet,
  parallelism,
  capacity_respected,
  fifo_order,
  pause_holds,
  timeouts_honest,
  captures_released,
  counters_exact,
  no_hang,
  no_crash,
  no_use_after_free,
  no_data_race,
};
inline constexpr std::size_t kInvariantCount = 24;
using InvariantSet = faults::EnumSet<Invariant>;

struct InvariantInfo {
  Invariant invariant;
  std::string_view name;  // As in "no-hang".
  std::string_view promise;
  std::string_view usual_cause;
  std::string_view usual_fix;
  std::string_view needs;  // What an adapter must have for it to be exercised; may be empty.
};

// In the enumeration's order.
std::span<const InvariantInfo> invariants();
const InvariantInfo& info(Invariant invariant);
std::optional<Invariant> invariant_named(std::string_view name);

// What an ending breaks in any program, pool or not.
constexpr std::optional<Invariant> broken_by(const scheduler::Outcome& outcome) {
  using scheduler::Ending;
  switch (outcome.ending) {
    case Ending::exited:
      if (outcome.status == 0) return std::nullopt;
      return Invariant::no_crash;
    case Ending::deadlock:
    case Ending::livelock: return Invariant::no_hang;
    case Ending::crash:
    case Ending::out_of_memory: return Invariant::no_crash;
    case Ending::use_after_free: return Invariant::no_use_after_free;
    case Ending::data_race: return Invariant::no_data_race;
    default: return std::nullopt;
  }
}

}  // namespace poolcheck::properties
