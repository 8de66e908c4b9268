// One broken promise in one run. Plain data: it crosses processes.
#pragma once

#include <cstdint>

#include "poolcheck/properties/invariant.hpp"
#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// The way in which an invariant was broken. Append only: findings' ids depend on the numbers.
enum class Symptom : std::uint8_t {
  ending,  // The outcome says it all. `actual` is the scheduler::Ending.
  exited_early,
  call_threw,
  constructor_threw,
  empty_task_called,
  future_pending,
  get_hangs,
  wrong_result,
  result_without_run,
  rethrown_twice,
  rethrown_unexpectedly,
  never_rethrown,
  ran_twice,
  lost,  // In a pool that was never closed before its destructor.
  lost_at_close,
  lost_while_closing,  // Its submit overlapped the close.
  lost_while_paused,
  refused_ran,
  accepted_after_close,
  submitter_left_blocked,
  started_after_cancel,
  stop_missed,
  ran_after_stop,
  threads_left,
  wait_returned_early,
  wait_skipped_paused,
  spins_at_rest,
  too_many_running,
  too_few_running,
  overfull,
  full_too_soon,
  wrong_policy,
  wrong_victim,
  overtaken,
  started_while_paused,
  gave_up_early,
  never_gave_up,
  copies_leaked,
  copies_held_at_rest,
  destroyed_twice,
  counter_wrong,
};

inline constexpr std::uint32_t kNoEvent = 0xffffffff;

// The call on the pool that broke the promise, where one did.
enum class Blame : std::uint8_t { no_call, call, submit, destructor };

// What tells apart two bugs with one symptom. No other operation in the scenario can change these,
// so a failure keeps them while it is shrunk.
struct Particulars {
  Blame blame = Blame::no_call;
  Action action = Action::submit;  // Of that call.
  std::uint8_t detail = 0;         // Its meaning depends on the symptom.
  std::uint64_t drop = 0;          // The signature of the place where the pool dropped the task.
  bool incomplete = false;  // The run hung before it showed them, so a smaller one may have any.
  friend bool operator==(const Particulars&, const Particulars&) = default;
};

constexpr bool is_loss(Symptom symptom) {
  return symptom >= Symptom::lost && symptom <= Symptom::lost_while_paused;
}

struct Violation {
  Invariant invariant = Invariant::no_hang;
  Symptom symptom = Symptom::ending;
  TaskId task = kNoTask;
  OperationIndex operation = kNoOperation;  // kNoOperation may also stand for the destructor.
  std::uint32_t event = kNoEvent;           // Where the history shows it, if at one place.
  std::int32_t expected = 0;
  std::int32_t actual = 0;
  // The outcome's signature, if the symptom is `ending`.
  std::uint64_t signature = 0;
  std::uint8_t counter = 0;  // The Counter that is wrong.
  Particulars particulars{};
};

}  // namespace poolcheck::properties
