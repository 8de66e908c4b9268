#include "poolcheck/properties/judge.hpp"

#include "judge/verdict.hpp"

namespace poolcheck::properties {

Judgement judge(const PoolDescription& pool, const Scenario& scenario, const History& history,
                const scheduler::Outcome& outcome) {
  using namespace judging;
  const Timeline run(pool, scenario, history);
  Judgement judgement;
  Verdict verdict(run, judgement);
  // Causes come before what they lead to: a task is blamed only for the first promise it breaks.
  check_runs(run, verdict);
  check_closed_refuses(run, verdict);
  check_stopped(run, verdict);
  check_cancels(run, verdict);
  check_pauses(run, verdict);
  check_waits(run, verdict);
  check_deadlines(run, verdict);
  check_backpressure(run, verdict);
  check_occupancy(run, verdict);
  check_fifo(run, verdict);
  check_futures(run, verdict);
  check_rethrows(run, verdict);
  check_losses(run, verdict);
  // A pool whose threads wait for one another only seems to be at rest.
  if (outcome.cycle == 0) check_observations(run, verdict);
  check_calls_return(run, verdict);
  check_ending(run, outcome, verdict);

  judgement.fired = run.fired;
  if (outcome.spurious_wakes != 0) judgement.fired.insert(faults::Kind::spurious_wake);
  if (outcome.early_timeouts != 0) judgement.fired.insert(faults::Kind::timeout);
  return judgement;
}

}  // namespace poolcheck::properties
