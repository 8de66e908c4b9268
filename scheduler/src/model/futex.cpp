#include "model/futex.hpp"

#include <linux/futex.h>

#include <cerrno>

#include "core/ending.hpp"
#include "core/ordering.hpp"
#include "core/recorder.hpp"
#include "core/turns.hpp"
#include "core/waiting.hpp"
#include "model/clocks.hpp"
#include "model/memory.hpp"

namespace poolcheck::scheduler {
namespace {

long futex_wait(Thread& self, const std::uint32_t* word, std::uint32_t expected, std::uint32_t mask,
                Time deadline, Site site) {
  Object& object = announce(self, OperationKind::wait, site, word, ObjectKind::atomic);
  take_turn(self);
  engine::check_not_freed(self, object.address);
  const Read read{.newest = *word,
                  .order = __ATOMIC_RELAXED,
                  .size = sizeof *word,
                  .must_be_newest = true,
                  .may_race = false};
  if (read_location(self, object, read) != expected) {
    this_step().result = StepResult::failed;
    return -EAGAIN;
  }
  self.futex_mask = mask;
  self.pending.kind = OperationKind::wake;
  const Wake wake = await_wake(self, deadline, Spurious::possible);
  // The kernel's queue lock orders a waker before the thread that it wakes.
  if (wake == Wake::prompted) acquire_from(self, object.clock);
  return wake == Wake::timed_out ? -ETIMEDOUT : 0;
}

// It does not touch the word, so waking on freed memory is legal.
long futex_wake(Thread& self, const std::uint32_t* word, std::uint32_t limit, std::uint32_t mask,
                Site site) {
  const auto kind = limit == 1 ? OperationKind::notify_one : OperationKind::notify_all;
  Object& object = announce(self, kind, site, word, ObjectKind::atomic);
  take_turn(self);
  ThreadSet waiters;
  for (const ThreadId id : object.waiting) {
    if ((threads[id].futex_mask & mask) != 0) waiters.insert(id);
  }
  if (waiters.empty()) {
    this_step().result = StepResult::unheard;
    return 0;
  }
  release_to(self, object.clock);
  const bool wakes_all = limit >= waiters.size();
  long woken = 0;
  for (; woken < limit && !waiters.empty(); ++woken) {
    Thread& waiter = wakes_all ? threads[waiters.first()] : choose_waiter(self, waiters);
    waiters.erase(waiter.id);
    wake(self, object, waiter);
    if (limit == 1) this_step().other = waiter.id;
  }
  return woken;
}

}  // namespace

long futex_call(Thread& self, const SyscallArguments& arguments, Site site) {
  const auto* word = reinterpret_cast<const std::uint32_t*>(arguments[0]);
  const auto command = static_cast<int>(arguments[1]);
  const auto value = static_cast<std::uint32_t>(arguments[2]);
  const auto* time = reinterpret_cast<const timespec*>(arguments[3]);
  const auto mask = static_cast<std::uint32_t>(arguments[5]);
  const clockid_t clock = (command & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  switch (command & FUTEX_CMD_MASK) {
    case FUTEX_WAIT:
      return futex_wait(self, word, value, FUTEX_BITSET_MATCH_ANY, deadline_after(time), site);
    case FUTEX_WAIT_BITSET:
      return futex_wait(self, word, value, mask, deadline_at(clock, time), site);
    case FUTEX_WAKE: return futex_wake(self, word, value, FUTEX_BITSET_MATCH_ANY, site);
    case FUTEX_WAKE_BITSET: return futex_wake(self, word, value, mask, site);
    default: end_at(site, Ending::unsupported, "a futex operation other than wait and wake");
  }
}

}  // namespace poolcheck::scheduler
