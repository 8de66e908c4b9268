#include "judge/timeline.hpp"

#include <algorithm>

namespace poolcheck::properties::judging {

Timeline::Timeline(const PoolDescription& description, const Scenario& planned,
                   const History& recorded)
    : pool(description),
      contract(description.contract),
      scenario(planned),
      order(planned),
      history(recorded),
      events(recorded.events()) {
  for (std::size_t index = 0; index < kMaxPools; ++index) {
    pools[index].worker_limit = scenario.workers_of(index) + scenario.extra_workers;
  }
  const Call never{kNever, kNever, Result::ok, 0};
  for (OperationIndex index = 0; index < operation_count(); ++index) calls[index] = never;
  for (TaskId task = 0; task < task_count(); ++task) {
    TaskLife& life = tasks[task] = {};
    life.submit = never;
    life.started = life.ended = life.read = kNever;
    life.pool = static_cast<std::uint8_t>(pool_of(scenario, task));
  }
  for (Time now = 0; now < events.size(); ++now) note(events[now], now);
}

// A pool with a memory error may have written over the history, so subjects are checked.
void Timeline::note(const Event& event, Time now) {
  PoolLife& life = pools[event.subject % kMaxPools];
  switch (event.kind) {
    case EventKind::construct_called: life.construct.called = now; break;
    case EventKind::construct_returned:
      life.construct.returned = now;
      life.construct.result = event.result;
      break;
    case EventKind::destroy_called:
      life.destroy.called = now;
      life.closing = std::min(life.closing, now);
      life.destroyed_by_task = event.client == kNoClient;
      break;
    case EventKind::destroy_returned:
      life.destroy.returned = now;
      life.destroy.result = event.result;
      break;
    case EventKind::called:
    case EventKind::returned:
      if (event.subject < operation_count()) note_call(event, now);
      break;
    case EventKind::stall_began: fired.insert(static_cast<faults::Kind>(event.detail)); break;
    case EventKind::thread_refused:
      thread_refused = now;
      fired.insert(faults::Kind::thread_create);
      break;
    case EventKind::allocation_refused:
      allocation_refused = now;
      fired.insert(faults::Kind::alloc);
      break;
    case EventKind::finished: finished = true; break;
    default:
      if (event.subject < task_count()) note_task(event, now);
  }
}

void Timeline::note_call(const Event& event, Time now) {
  Call& call = calls[event.subject];
  if (event.kind == EventKind::returned) {
    call = {call.called, now, event.result, event.value};
    return;
  }
  call.called = now;
  const Operation& called = operation(event.subject);
  PoolLife& life = pools[called.pool];
  actions.insert(called.action);
  if (is_close(called.action)) life.closing = std::min(life.closing, now);
  if (called.action == Action::request_stop) tasks[task_of(called.argument)].stop_requested = true;
  if (called.action == Action::resize) {
    life.worker_limit =
        std::max<std::uint32_t>(life.worker_limit, called.argument + scenario.extra_workers);
  }
}

void Timeline::note_task(const Event& event, Time now) {
  TaskLife& task = tasks[event.subject];
  switch (event.kind) {
    case EventKind::submit_called:
      task.submit.called = now;
      if (is_child(event.subject)) pools[task.pool].has_children = true;
      break;
    case EventKind::submit_returned:
      task.submit = {task.submit.called, now, event.result, event.value};
      break;
    case EventKind::task_started:
      if (task.has_started()) break;
      task.started = now;
      task.on_client = event.client != kNoClient;
      task.nested = event.detail != 0;
      break;
    case EventKind::task_ended:
      task.ended = now;
      if (!throws(event.subject)) break;
      fired.insert(faults::Kind::throws);
      pools[task.pool].first_throw = std::min(pools[task.pool].first_throw, now);
      break;
    case EventKind::future_read:
      task.read = now;
      task.future = event.result;
      task.future_value = event.value;
      break;
    case EventKind::copy_threw:
      task.copy_threw = true;
      fired.insert(faults::Kind::throws);
      break;
    case EventKind::rethrown: ++task.rethrows; break;
    default: break;
  }
}

Time Timeline::first_quiet_after(Time time) const {
  for (Time now = time; now < events.size(); ++now) {
    if (events[now].kind == EventKind::quiet) return now;
  }
  return kNever;
}

Time Timeline::last_quiet_before(Time time) const {
  for (Time now = std::min<Time>(time, events.size()); now-- > 0;) {
    if (events[now].kind == EventKind::quiet) return now;
  }
  return 0;
}

bool Timeline::paused_during(std::size_t pool_index, Time from, Time to) const {
  if (!actions.contains(Action::pause)) return false;
  // One client does all the pausing and resuming, so the list has them in order of time.
  bool paused = false;
  for (OperationIndex index = 0; index < operation_count(); ++index) {
    const Operation& call = operation(index);
    if (call.pool != pool_index) continue;
    if (call.action == Action::pause && calls[index].called < to) paused = true;
    if (call.action == Action::resume && calls[index].returned < from) paused = false;
  }
  return paused;
}

bool Timeline::submit_was_sabotaged(const TaskLife& task) const {
  return task.copy_threw || std::min(thread_refused, allocation_refused) < task.submit.returned;
}

}  // namespace poolcheck::properties::judging
