#include "findings/circumstances.hpp"

namespace poolcheck::stress {

Circumstances circumstances_in(std::span<const properties::Event> events,
                               const properties::Scenario& scenario, const Cast& cast,
                               bool is_pool) {
  using properties::EventKind;
  Circumstances found;
  found.is_pool = is_pool;
  int waiting_tasks = 0;
  for (const properties::Event& event : events) {
    if (event.kind == EventKind::construct_called) found.constructing = true;
    if (event.kind == EventKind::construct_returned) found.constructing = false;
    if (pool_closed_by(event, scenario)) found.closing = true;
    const bool accepted =
        event.kind == EventKind::submit_returned && event.result == properties::Result::ok;
    if (event.kind == EventKind::submit_called) ++found.submits;
    waiting_tasks += accepted ? 1 : event.kind == EventKind::task_started ? -1 : 0;
  }
  found.task_stranded = waiting_tasks > 0;
  for (ThreadIndex thread = 0; thread < cast.size(); ++thread) {
    if (cast.is_client(thread)) found.clients.insert(thread);
  }
  return found;
}

}  // namespace poolcheck::stress
