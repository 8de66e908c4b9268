// The decisions of the schedule in progress.
#pragma once

#include "core/mapped.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

inline constinit ReservedVector<Decision, kMaxDecisions, Sharing::with_children> decision_log;

inline bool wants_processor(const Thread& thread) {
  constexpr auto kWilling =
      1U << static_cast<int>(OperationKind::yield) | 1U << static_cast<int>(OperationKind::spin);
  return (~kWilling >> static_cast<int>(thread.pending.kind) & 1) != 0;
}

// Whether running another thread now takes the processor from `previous` against its will.
inline bool would_preempt(const Thread& previous) {
  const bool is_enabled = run.enabled.contains(previous.id);
  return wants_processor(previous) & is_enabled;
}

// The log must have room.
inline void log_runner(const Thread& chosen, bool preempts) {
  decision_log.push_back_unchecked(
      {chosen.identity, ChoiceKind::thread, chosen.pending.kind, preempts});
}

}  // namespace poolcheck::scheduler
