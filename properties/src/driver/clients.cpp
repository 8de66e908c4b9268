// Performs a scenario's operations.
#include "driver/run.hpp"
#include "poolcheck/faults/injector.hpp"

namespace poolcheck::properties::driver {
namespace {

void await_racing_submits(OperationIndex close) {
  if (!run.has_close_race) return;
  for (OperationIndex index = 0; index < close; ++index) {
    if (run.operation(index).close_race != 0 && racing_close(*run.scenario, index) == close) {
      scheduler::await(run.operations[index].closer_may_go);
    }
  }
}

void note_close(PoolState& pool, Action action) {
  if (!pool.closing.exchange(true)) pool.quiets_at_close = std::uint32_t{run.quiets};
  if (action == Action::cancel) pool.cancelling = true;
  if (action == Action::drain || action == Action::shutdown) pool.draining = true;
}

// A wait must publish what finished tasks wrote. Only tasks that had ended before the call are
// read, so that a wait that returns too early is reported as that, and not as a race.
void read_results_after(OperationIndex wait, std::uint32_t called_at) {
  const Operation& call = run.operation(wait);
  for (OperationIndex index = 0; index < wait; ++index) {
    const Operation& operation = run.operation(index);
    const TaskState& task = run.tasks[task_of(index)];
    if (operation.client == call.client && operation.pool == call.pool && task.will_run &&
        task.ended_at < called_at) {
      scheduler::note_read(&run.words[task_of(index)]);
    }
  }
}

void await_task(const Operation& operation) {
  const TaskId task = task_of(operation.argument);
  TaskState& state = run.tasks[task];
  if (operation.action == Action::get && state.future != nullptr) {
    read_future(task);
  } else if (state.will_run) {
    scheduler::await(operation.action == Action::await_start ? state.started : state.ended);
  }
}

bool call_pool(const Operation& operation, void* adapter) {
  const detail::PoolTable& table = *run.table;
  switch (operation.action) {
    case Action::request_stop: {
      TaskState& task = run.tasks[task_of(operation.argument)];
      table.request_stop(task.stop_source);
      task.stop_requested = true;
      break;
    }
    case Action::get:
    case Action::await_start:
    case Action::await_end: await_task(operation); break;
    case Action::wait_idle: table.wait_idle(adapter); break;
    case Action::wait_idle_for:
      return table.wait_idle_for(adapter, std::chrono::milliseconds(operation.argument));
    case Action::close: table.close(adapter); break;
    case Action::drain: table.drain(adapter); break;
    case Action::cancel: table.cancel(adapter); break;
    case Action::shutdown: table.shutdown(adapter); break;
    case Action::purge: table.purge(adapter); break;
    case Action::pause: table.pause(adapter); break;
    case Action::resume: table.resume(adapter); break;
    case Action::resize: table.resize(adapter, operation.argument); break;
    case Action::settle: settle_and_record({}); break;
    default: break;
  }
  return true;
}

void perform_call(OperationIndex index) {
  const Operation& operation = run.operation(index);
  PoolState& pool = run.pools[operation.pool];
  if (is_close(operation.action)) await_racing_submits(index);
  const std::uint32_t called_at = record(EventKind::called, index);
  if (is_close(operation.action)) note_close(pool, operation.action);
  if (operation.action == Action::pause) pool.ever_paused = true;

  const Stopwatch stopwatch(is_timed(operation.action));
  const Result result = guarded([&] { return call_pool(operation, pool.adapter); });
  record(EventKind::returned, index, {result, stopwatch.microseconds()});

  const bool waited = is_stop(operation.action) ||
                      (is_wait(operation.action) && !pool.closing && !pool.ever_paused);
  if (waited && result == Result::ok) read_results_after(index, called_at);
}

void finish_call(OperationIndex index) {
  OperationState& state = run.operations[index];
  run.clients[role.client].current = kNoOperation;
  state.has_returned = true;
  if (state.outlasted) scheduler::raise(state.returned);
}

// What the submitter of a special task does next.
void follow_submit(OperationIndex index) {
  const TaskId task = task_of(index);
  const TaskState& state = run.tasks[task];
  switch (run.operation(index).body) {
    case Body::meets:
      if (!state.will_run) arrive_at_meeting(task);
      break;
    case Body::capture_submits: drop_future(task); break;  // It could hold the last copy.
    case Body::destroys_pool:
      // The child's word is free to stand for the pool, whose ownership passes there and back.
      scheduler::release(&run.words[child_of(task)]);
      if (!state.will_run || state.ended_at != kNotYet) break;
      scheduler::raise(run.operations[index].returned);
      scheduler::await(run.destroyed_by_task);
      scheduler::acquire(&run.words[child_of(task)]);
      break;
    default: break;
  }
}

void perform(OperationIndex index) {
  const Operation& operation = run.operation(index);
  if (run.pools[operation.pool].adapter == nullptr) return;
  run.operations[index].quiets_at_call = run.quiets;
  run.clients[role.client].current = index;
  if (is_submit(operation.action)) {
    submit(task_of(index));
    finish_call(index);
    follow_submit(index);
  } else {
    perform_call(index);
    finish_call(index);
  }
  if (index == run.meeting_point) scheduler::await(run.met);
}

void* run_client(void* argument) {
  faults::exempt_from_stall();
  role.client = static_cast<std::uint8_t>(static_cast<ClientState*>(argument) - run.clients.data());
  for (OperationIndex index = 0; index < run.scenario->operation_count; ++index) {
    if (run.operation(index).client == role.client) perform(index);
  }
  return nullptr;
}

void start_client(ClientState& client) {
  if (client.running) return;
  client.running = true;
  client.thread = faults::start_exempt_thread(run_client, &client);
}

void join_clients() {
  for (ClientState& client : run.clients) {
    if (!client.running) continue;
    pthread_join(client.thread, nullptr);
    client.running = false;
  }
}

}  // namespace

void run_main_client() {
  construct_pool(0);
  if (run.pools[0].adapter == nullptr) return;
  for (OperationIndex index = 0; index < run.scenario->operation_count; ++index) {
    const Operation& operation = run.operation(index);
    if (uses_second_pool(operation)) construct_pool(1);
    if (operation.client != 0) {
      start_client(run.clients[operation.client]);
    } else if (joins_clients(operation.action)) {
      join_clients();
      if (operation.action == Action::rest) look_at_rest(index);
      if (operation.action == Action::destroy) destroy_pool(operation.pool);
    } else {
      perform(index);
    }
  }
  join_clients();
  for (std::size_t pool = 0; pool < kMaxPools; ++pool) destroy_pool(pool);
}

}  // namespace poolcheck::properties::driver
