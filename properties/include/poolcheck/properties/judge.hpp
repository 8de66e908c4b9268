// Decides which promises one run kept. It touches no thread, clock or heap.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/history.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/properties/violation.hpp"
#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::properties {

struct Judgement {
  Judgement() {}  // NOLINT(modernize-use-equals-default): that would be deleted.

  // Those that this run could have broken. The caller takes out no-data-race and
  // no-use-after-free if its engine was not looking for them.
  InvariantSet exercised;
  faults::KindSet fired;
  std::uint32_t violation_count = 0;
  union {  // So that they are not cleared for every schedule.
    std::array<Violation, 12> slots;
  };

  // Those of one invariant have one symptom and different particulars. None merely follows from
  // another.
  std::span<const Violation> violations() const { return {slots.data(), violation_count}; }
};

// The history may stop anywhere. An ending that says nothing against the program adds no violation.
// On real threads, pass a default Outcome for a run that returned and `deadlock` for one that the
// watchdog ended. Needs 200 KiB of stack.
Judgement judge(const PoolDescription& pool, const Scenario& scenario, const History& history,
                const scheduler::Outcome& outcome);

}  // namespace poolcheck::properties
