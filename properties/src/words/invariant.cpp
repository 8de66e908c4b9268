#include "poolcheck/properties/invariant.hpp"

#include <array>

namespace poolcheck::properties {
namespace {

constexpr std::array<InvariantInfo, kInvariantCount> kInvariants{{
    {Invariant::future_resolves, "future-resolves",
     "By the time the pool is gone, every future has a value, an exception or a cancellation",
     "A task is dropped, or throws, on a path that forgets its promise.",
     "Let the queued task own its promise, so that destroying the task resolves the future.",
     "a submit that returns a future"},
    {Invariant::result_faithful, "result-faithful",
     "A future carries its own task's value or exception",
     "Results share a slot, an exception is swallowed, or a stored exception is never cleared.",
     "Give each task its own result, and take a stored exception out when rethrowing it.",
     "a submit that returns a future, or tasks that may throw"},
    {Invariant::runs_at_most_once, "runs-at-most-once", "No task runs twice",
     "Reading the front of the queue and removing it are two steps.",
     "Take the task out of the queue in the same critical section that finds it.", ""},
    {Invariant::accepted_runs, "accepted-runs",
     "An accepted task runs, unless the contract let the pool drop it",
     "Workers leave on the stop flag while tasks are queued, or submit checks the flag and pushes "
     "in two steps.",
     "Leave only when stopping and the queue is empty; check the flag and push under one lock.",
     ""},
    {Invariant::refused_never_runs, "refused-never-runs", "A refused task does not run",
     "Submit queues the task first and then finds a reason to fail.",
     "Decide before queueing, or take the task back out before reporting the failure.",
     "a way to refuse: a close, or a bounded queue"},
    {Invariant::closed_refuses, "closed-refuses",
     "A submit that begins after a close returned is refused",
     "Submit does not look at the stop flag, or not on the path for a full queue.",
     "Check the flag first, under the queue's lock, and tell the caller.",
     "drain, cancel, shutdown or close, and after_close = refuses or ignores"},
    {Invariant::close_wakes_submitters, "close-wakes-submitters",
     "A submitter blocked on a full queue is refused at close, before running tasks end",
     "The close wakes the workers but not the threads that wait for room.",
     "Put the stop flag into the submitters' predicate, and notify all of them before joining.",
     "when_full = blocks, and drain, cancel, shutdown or close"},
    {Invariant::cancel_cancels, "cancel-cancels", "Tasks still queued at a cancel never start",
     "Cancel sets the same flag as drain, or clears the queue only after joining.",
     "Take the backlog out of the queue in the critical section that sets the flag.",
     "cancel or purge"},
    {Invariant::stop_delivered, "stop-delivered",
     "A running task sees its own stop request, and the pool's on cancel",
     "The task gets only one of the two tokens, or cancel joins before it requests the stop.",
     "Give the task a token that both sources feed, and request the stop before waiting.",
     "a pool that passes its tasks a std::stop_token"},
    {Invariant::nothing_after_stopped, "nothing-after-stopped",
     "No task starts or still runs once drain, cancel or the destructor has returned",
     "The pool waits for an empty queue and not for its workers, or detaches them.",
     "Join every worker; make a second closer wait for the first.", ""},
    {Invariant::workers_joined, "workers-joined", "No worker outlives its pool",
     "Workers are detached, at the start or when the pool shrinks.",
     "Keep every std::thread, retired ones too, and join them in the destructor.",
     "threads = joined or detached"},
    {Invariant::idle_means_idle, "idle-means-idle",
     "When a wait for idle returns, every task accepted before it has finished",
     "A task is counted neither as queued nor as active for a moment, or the waiter does not "
     "check again after waking.",
     "Count a task from its submit to its end under one lock, and wait with a predicate.",
     "wait_idle or wait_idle_for"},
    {Invariant::idle_is_quiet, "idle-is-quiet", "An idle or paused pool does not spin for ever",
     "Workers poll without sleeping, or their wait's predicate is true while they may not work.",
     "Sleep on a condition variable whose predicate includes the pause.", "the controlled engine"},
    {Invariant::parallelism, "parallelism",
     "N workers run N tasks at once and no more; one stalled worker holds up no other task",
     "Tasks run under the pool's lock, or only a push to an empty queue wakes a worker.",
     "Unlock before running a task, and notify on every push.",
     "a work-conserving pool with threads of its own"},
    {Invariant::capacity_respected, "capacity-respected",
     "A full queue behaves as declared, and only when full",
     "The comparison is off by one, or a woken submitter does not check for room again.",
     "Compare size >= capacity under the lock, in a loop.", "a bounded queue"},
    {Invariant::fifo_order, "fifo-order", "Tasks start in order, where declared",
     "Workers take from the end at which tasks are added, or from several queues.",
     "Take from the front of one queue, or do not claim fifo.", "fifo = true"},
    {Invariant::pause_holds, "pause-holds", "No queued task starts while paused",
     "A worker checks the pause before it waits, and not again after.",
     "Make the pause part of the predicate that lets a worker take a task.", "pause and resume"},
    {Invariant::timeouts_honest, "timeouts-honest",
     "A timed call gives up no sooner than its deadline, and does give up",
     "Any wake is taken for the timeout, or the timeout is ignored.",
     "Compute the deadline once, and wait until it with a predicate.",
     "wait_idle_for, or submit_for with when_full = blocks"},
    {Invariant::captures_released, "captures-released",
     "Each copy of a task is destroyed once; a pool at rest holds no finished task",
     "The worker's task variable is declared outside its loop, or dropped tasks are leaked.",
     "Destroy the task as soon as it has run, outside the lock.", ""},
    {Invariant::counters_exact, "counters-exact",
     "At rest the pool's counters match the history, drops included",
     "One path (a drop, a purge, a throw) forgets its counter, or an increment is not atomic.",
     "Count where the task leaves the pool, under the same lock.", "stats"},
    {Invariant::no_hang, "no-hang", "No deadlock, lost wake-up or livelock",
     "State that a waiter checks is changed outside the waiter's mutex, so the notify falls "
     "between its check and its sleep.",
     "Change the state while holding that mutex, even if it is atomic; notify all when several "
     "may wait.",
     ""},
    {Invariant::no_crash, "no-crash",
     "No signal, std::terminate, failed assertion or non-zero exit",
     "An exception leaves a worker, or a constructor unwinds over threads that are still joinable.",
     "Catch around each task; if a thread cannot be created, stop and join the others before "
     "rethrowing.",
     ""},
    {Invariant::no_use_after_free, "no-use-after-free",
     "No use of freed memory or of a destroyed mutex or condition variable",
     "A worker touches the pool after telling the destructor that it is done.",
     "Join the workers before any member is destroyed.", "memory checks"},
    {Invariant::no_data_race, "no-data-race", "No data race",
     "State is read after the unlock, workers start before the members exist, or a relaxed atomic "
     "publishes results.",
     "Copy what is needed under the lock, start threads last, and publish with release and "
     "acquire.",
     "memory checks"},
}};

}  // namespace

std::span<const InvariantInfo> invariants() { return kInvariants; }

const InvariantInfo& info(Invariant invariant) {
  return kInvariants.at(static_cast<std::size_t>(invariant));
}

std::optional<Invariant> invariant_named(std::string_view name) {
  for (const InvariantInfo& each : kInvariants) {
    if (each.name == name) return each.invariant;
  }
  return std::nullopt;
}

}  // namespace poolcheck::properties
