// Violations in words, and the declarations that would excuse them.
#include <algorithm>
#include <cctype>

#include "poolcheck/properties/words.hpp"
#include "scenarios/names.hpp"
#include "words/nouns.hpp"

namespace poolcheck::properties {
namespace {

std::string ending_sentence(const Violation& violation) {
  using scheduler::Ending;
  switch (static_cast<Ending>(violation.actual)) {
    case Ending::exited:
      return "The program exited with status " + std::to_string(violation.expected) + ".";
    case Ending::deadlock: return "Every thread is blocked, and none will ever be woken.";
    case Ending::livelock: return "Threads keep running, but nothing gets any further.";
    case Ending::out_of_memory: return "The pool ran out of memory.";
    case Ending::use_after_free: return "Something was used after it had been destroyed.";
    case Ending::data_race: return "Two threads used the same memory with nothing to order them.";
    default: return "The program crashed.";
  }
}

// With {task}, {call}, {expected} and {actual} still to be filled in.
std::string pattern_for(const Violation& violation) {
  const bool flag = violation.actual != 0;
  switch (violation.symptom) {
    case Symptom::ending: return ending_sentence(violation);
    case Symptom::exited_early: return "The program exited in the middle of the scenario.";
    case Symptom::call_threw: return "{call} threw, although nothing had failed.";
    case Symptom::constructor_threw: return "The constructor threw, although nothing had failed.";
    case Symptom::empty_task_called: return "A task was called after it had been moved from.";
    case Symptom::future_pending:
      return "The pool is gone, and {task}'s future is still not ready.";
    case Symptom::get_hangs: return "{task} has ended, but its future never becomes ready.";
    case Symptom::wrong_result:
      return "{task}'s future does not hold what the task returned or threw.";
    case Symptom::result_without_run:
      return "{task}'s future has a result, but the task never ran.";
    case Symptom::rethrown_twice: return "{task}'s exception was rethrown more than once.";
    case Symptom::rethrown_unexpectedly:
      return "{task}'s exception came out of a call on the pool.";
    case Symptom::never_rethrown: return "{task} threw, but no later wait or submit rethrew it.";
    case Symptom::ran_twice: return "{task} ran twice.";
    case Symptom::lost: return "{task} was accepted but never ran.";
    case Symptom::lost_at_close: return "{task} was accepted before the close but never ran.";
    case Symptom::lost_while_closing:
      return "{task} was accepted while the pool was closing, and never ran.";
    case Symptom::lost_while_paused:
      return "{task} was accepted but never ran: the pool ended while it was paused.";
    case Symptom::refused_ran: return "{task} was refused, and ran all the same.";
    case Symptom::accepted_after_close:
      return flag ? "{task} was submitted after {call} had returned, and ran."
                  : "{task} was submitted after {call} had returned, and was not refused.";
    case Symptom::submitter_left_blocked:
      return "{call} stays blocked on the full queue although the pool is closing.";
    case Symptom::started_after_cancel: return "{task} was still queued at {call}, and started.";
    case Symptom::stop_missed: return "{task} was told to stop, but its token never said so.";
    case Symptom::ran_after_stop:
      return flag ? "{task} started after {call} had returned."
                  : "{task} was still running when {call} returned.";
    case Symptom::threads_left:
      return "The pool is gone, but " + counted(violation.actual, "thread") + " of its own " +
             (violation.actual == 1 ? "is" : "are") + " still running.";
    case Symptom::wait_returned_early:
      return flag ? "{call} returned while {task} was still running."
                  : "{call} returned before {task} had started.";
    case Symptom::wait_skipped_paused: return "{call} returned while a pause held {task} back.";
    case Symptom::spins_at_rest: return "The pool has nothing to run, but its threads never sleep.";
    case Symptom::too_many_running:
      return "{actual} tasks ran at once in a pool of " + counted(violation.expected, "worker") +
             ".";
    case Symptom::too_few_running:
      return "Only {actual} of {expected} tasks started, although the pool has a worker for each.";
    case Symptom::overfull:
      return "After {call}, {actual} tasks were waiting in a queue with room for {expected}.";
    case Symptom::full_too_soon:
      return "{task} was turned away although the queue, with room for {expected}, was not full.";
    case Symptom::wrong_policy:
      return flag ? "{task} was run by its submitter, which the contract does not provide for."
                  : "{task} was refused by an open pool whose contract is never to refuse.";
    case Symptom::wrong_victim: return "{task} was dropped, where the contract names another.";
    case Symptom::overtaken: return "{task} started after the task of the later {call}.";
    case Symptom::started_while_paused: return "{task} started while the pool was paused.";
    case Symptom::gave_up_early: return "{call} gave up after {actual} microseconds.";
    case Symptom::never_gave_up: return "{call} never gives up.";
    case Symptom::copies_leaked:
      return "The pool is gone, but a copy of {task} was never destroyed.";
    case Symptom::copies_held_at_rest:
      return "The pool is at rest, but still holds finished {task}.";
    case Symptom::destroyed_twice: return "A copy of {task} was destroyed twice.";
    case Symptom::counter_wrong:
      return "At rest the pool's '" + std::string(kCounterNames.at(violation.counter)) +
             "' counter is {actual}, where the history gives {expected}.";
  }
  return "";
}

void fill_in(std::string& text, const std::string& blank, const std::string& value) {
  if (const std::size_t at = text.find(blank); at != std::string::npos) {
    text.replace(at, blank.size(), value);
  }
}

std::string excuse_for_ending(const PoolDescription& pool, const Scenario& scenario) {
  const auto operations = scenario.operations();
  const auto any = [&](auto test) {
    return std::any_of(operations.begin(), operations.end(), test);
  };
  // A shrunk scenario keeps only what the failure needs.
  const auto has = [&](Body body) {
    return any([&](const Operation& operation) { return operation.body == body; });
  };
  if (has(Body::destroys_pool)) return ".destroy_from_task = false";
  if (has(Body::capture_submits)) return ".reentrant_captures = false";
  if (has(Body::waits_for_child)) return ".nested_wait = false";
  if (has(Body::submits_across) || any([](const Operation& each) { return each.pool != 0; })) {
    return ".multiple_pools = false";
  }
  if (has(Body::submits_child)) return ".submit_from_task = false";
  if (any([](const Operation& operation) { return operation.throws; })) {
    return ".on_throw = poolcheck::OnThrow::forbidden";
  }
  const auto closes = std::count_if(operations.begin(), operations.end(),
                                    [](const Operation& each) { return is_close(each.action); });
  if (closes > 1 && pool.contract.concurrent_close) return ".concurrent_close = false";
  if (any([](const Operation& each) { return each.client != 0 && is_wait(each.action); })) {
    return ".concurrent_wait = false";
  }
  if (any([](const Operation& each) { return each.client != 0 && is_submit(each.action); })) {
    return ".concurrent_submit = false";
  }
  return "";
}

}  // namespace

std::string violation_sentence(const Scenario& scenario, const Violation& violation) {
  std::string text = pattern_for(violation);
  // A member's name keeps its case.
  const bool starts_with_code = text.starts_with("{call}") && violation.operation != kNoOperation;
  fill_in(text, "{task}", task_name(scenario, violation.task));
  fill_in(text, "{call}", call_name(scenario, violation.operation));
  fill_in(text, "{expected}", std::to_string(violation.expected));
  fill_in(text, "{actual}", std::to_string(violation.actual));
  if (!starts_with_code && !text.empty()) text[0] = static_cast<char>(std::toupper(text[0]));
  return text;
}

std::string excusing_field(const PoolDescription& pool, const Scenario& scenario,
                           const Violation& violation) {
  const Contract& contract = pool.contract;
  const bool flag = violation.actual != 0;
  switch (violation.symptom) {
    case Symptom::ending: return excuse_for_ending(pool, scenario);
    case Symptom::lost:
      return contract.destructor == Backlog::runs ? ".destructor = poolcheck::Backlog::dropped"
                                                  : "";
    case Symptom::lost_while_closing: return ".after_close = poolcheck::AfterClose::ignores";
    case Symptom::lost_while_paused:
    case Symptom::wait_skipped_paused: return ".pause_keeps_backlog = true";
    case Symptom::accepted_after_close:
      return flag ? ".after_close = poolcheck::AfterClose::restarts"
                  : ".after_close = poolcheck::AfterClose::ignores";
    case Symptom::rethrown_unexpectedly: return ".on_throw = poolcheck::OnThrow::rethrown";
    case Symptom::never_rethrown: return ".on_throw = poolcheck::OnThrow::contained";
    case Symptom::threads_left:
      return contract.threads == Threads::joined ? ".threads = poolcheck::Threads::detached"
                                                 : ".threads = poolcheck::Threads::shared";
    case Symptom::too_many_running: return ".exact_workers = false";
    case Symptom::too_few_running: return ".work_conserving = false";
    case Symptom::overfull:
    case Symptom::full_too_soon: return ".exact_capacity = false";
    case Symptom::wrong_policy:
      return flag ? ".when_full = poolcheck::WhenFull::caller_runs"
                  : ".when_full = poolcheck::WhenFull::rejects";
    case Symptom::wrong_victim:
      return contract.when_full == WhenFull::drops_newest
                 ? ".when_full = poolcheck::WhenFull::drops_oldest"
                 : ".when_full = poolcheck::WhenFull::drops_newest";
    case Symptom::overtaken: return ".fifo = false";
    default: return "";
  }
}

}  // namespace poolcheck::properties
