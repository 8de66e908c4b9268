// Scenarios and events in words.
#include <algorithm>

#include "order.hpp"
#include "poolcheck/properties/words.hpp"
#include "scenarios/names.hpp"
#include "words/nouns.hpp"

namespace poolcheck::properties {
namespace {

using std::to_string;

std::string ordinal(unsigned number) {
  static constexpr std::array kSuffixes{"th", "st", "nd", "rd"};
  const bool is_regular = number % 10 > 3 || number % 100 / 10 == 1;
  return to_string(number) + kSuffixes[is_regular ? 0 : number % 10];
}

std::string pool_name(std::size_t pool) { return pool == 0 ? "the pool" : "the second pool"; }

std::string construction(const PoolDescription& pool, const Scenario& scenario, std::size_t index) {
  const unsigned workers = scenario.workers_of(index);
  std::string line = "main: construct " + pool_name(index) + " with " + counted(workers, "worker");
  if (pool.contract.elastic) {
    line += " (at most " + to_string(workers + scenario.extra_workers) + ", kept alive for " +
            to_string(scenario.keep_alive_ms) + " ms)";
  }
  if (pool.contract.when_full != WhenFull::unbounded) {
    line += " and room for " + counted(scenario.capacity, "task");
  }
  return line;
}

const char* body_phrase(Body body) {
  switch (body) {
    case Body::meets: return "waits until the other such tasks have started";
    case Body::submits_child: return "submits a child";
    case Body::waits_for_child: return "submits a child and waits for it";
    case Body::submits_across: return "submits a child to the second pool";
    case Body::capture_submits: return "submits a child when its last copy is destroyed";
    case Body::destroys_pool: return "destroys the pool";
    case Body::plain: break;
  }
  return nullptr;
}

std::string operation_line(const Scenario& scenario, OperationIndex index) {
  const Operation& operation = scenario.slots[index];
  std::string line = client_name(operation.client) + ": " + call_name(scenario, index);
  const char* joint = ", which ";
  for (const char* trait : {operation.slow ? "is slow" : nullptr, body_phrase(operation.body),
                            operation.throws ? "throws" : nullptr,
                            operation.copy_throws ? "throws when copied" : nullptr}) {
    if (trait == nullptr) continue;
    line.append(joint).append(trait);
    joint = " and ";
  }
  return line;
}

void add_fault_lines(const Scenario& scenario, std::vector<std::string>& lines) {
  const faults::Plan& plan = scenario.faults;
  const auto add = [&](const std::string& text) { lines.push_back("fault: " + text); };
  if (plan.failed_thread != 0) {
    add("the " + ordinal(plan.failed_thread) + " thread cannot be created");
  }
  if (plan.failed_allocation != 0)
    add("the " + ordinal(plan.failed_allocation) + " allocation fails");
  if (plan.stalled_worker != 0) {
    add("a worker stalls before its " + ordinal(plan.stall_before) + " synchronising operation");
  }
  for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
    if (scenario.slots[index].close_race == 0) continue;
    add(call_name(scenario, racing_close(scenario, index)) + " lands inside " +
        call_name(scenario, index));
  }
  if (plan.spurious_wakes) add("a wait may return unprompted");
  if (plan.early_timeouts) add("a deadline may pass while other threads could still run");
}

std::string return_phrase(const Scenario& scenario, const Event& event) {
  const Action action = scenario.slots[event.subject].action;
  if (names_a_submit(action) || action >= Action::settle) return "";
  const std::string call = call_name(scenario, event.subject);
  if (event.result == Result::refused) return call + " gives up";
  return call + (event.result == Result::ok ? " returns" : " throws");
}

std::string future_phrase(const std::string& task, const Event& event) {
  const std::string future = task + "'s future ";
  switch (event.result) {
    case Result::ok: return future + "has a value";
    case Result::refused: return future + "holds a refusal";
    case Result::task_error: return future + "has a task's exception";
    case Result::pending: return future + "is not ready";
    default: return future + "is cancelled";
  }
}

std::string task_phrase(const Scenario& scenario, const Event& event) {
  const std::string task = task_name(scenario, event.subject);
  const OperationIndex submit = operation_of(event.subject);
  switch (event.kind) {
    case EventKind::submit_called:
      return is_child(event.subject) ? "submit(" + task + ")" : call_name(scenario, submit);
    case EventKind::submit_returned:
      if (event.result == Result::ok) return task + " is accepted";
      if (event.result == Result::resolved) return task + "'s future has failed already";
      return event.result == Result::refused ? task + " is refused" : "the submit throws";
    case EventKind::task_started: return task + " starts";
    case EventKind::task_ended:
      return task +
             (!is_child(event.subject) && scenario.slots[submit].throws ? " throws" : " ends");
    case EventKind::future_read: return future_phrase(task, event);
    case EventKind::rethrown: return task + "'s exception reaches the caller";
    case EventKind::awaits_meeting: return task + " waits for the others to start";
    case EventKind::awaits_stop: return task + " checks its stop token";
    case EventKind::stop_missed: return task + " sees no stop request";
    case EventKind::outlasts_call:
      return task + " runs on until " + call_name(scenario, event.value) + " returns";
    case EventKind::copies_held: return "a copy of " + task + " still exists";
    case EventKind::destroyed_twice: return task + " is destroyed once too often";
    case EventKind::copy_threw: return "fault: copying " + task + " throws";
    default: return "";
  }
}

}  // namespace

std::string client_name(std::uint8_t client) {
  return client == 0 ? "main" : "client " + to_string(client);
}

std::string task_name(const Scenario& scenario, TaskId task) {
  if (operation_of(task) >= scenario.operation_count) return "a task";
  const auto number =
      std::count_if(scenario.slots.begin(), scenario.slots.begin() + operation_of(task) + 1,
                    [](const Operation& operation) { return is_submit(operation.action); });
  return "task " + to_string(number) + (is_child(task) ? "'s child" : "");
}

std::string call_name(const Scenario& scenario, OperationIndex index) {
  if (index >= scenario.operation_count) return "the destructor";
  const Operation& operation = scenario.slots[index];
  const std::string task =
      task_name(scenario, task_of(names_a_submit(operation.action) ? operation.argument : index));
  const std::string owner = operation.pool == 0 ? "" : "second.";
  const std::string name = owner + std::string(kActionNames[static_cast<int>(operation.action)]);
  const std::string argument = to_string(operation.argument);
  switch (operation.action) {
    case Action::submit: return name + "(" + task + ")";
    case Action::submit_for: return name + "(" + task + ", " + argument + " ms)";
    case Action::submit_stoppable: return owner + "submit(" + task + ", stop token)";
    case Action::request_stop: return "request a stop of " + task;
    case Action::get: return "get " + task + "'s future";
    case Action::await_start: return "wait until " + task + " starts";
    case Action::await_end: return "wait until " + task + " ends";
    case Action::wait_idle_for: return name + "(" + argument + " ms)";
    case Action::resize: return name + "(" + argument + ")";
    case Action::settle: return "let the other threads run until they block";
    case Action::join: return "join the clients";
    case Action::rest: return "let " + pool_name(operation.pool) + " come to rest";
    case Action::destroy: return "destroy " + pool_name(operation.pool);
    default: return name + "()";
  }
}

std::vector<std::string> scenario_lines(const PoolDescription& pool, const Scenario& scenario) {
  std::vector<std::string> lines{construction(pool, scenario, 0)};
  std::array<bool, kMaxPools> alive{true, false};
  bool has_second_pool = false;
  bool has_clients = false;
  for (OperationIndex index = 0; index < scenario.operation_count; ++index) {
    const Operation& operation = scenario.slots[index];
    if (uses_second_pool(operation) && !has_second_pool) {
      lines.push_back(construction(pool, scenario, 1));
      has_second_pool = alive[1] = true;
    }
    if (joins_clients(operation.action) && operation.action != Action::join && has_clients) {
      lines.emplace_back("main: join the clients");
    }
    has_clients = !joins_clients(operation.action) && (has_clients || operation.client != 0);
    lines.push_back(operation_line(scenario, index));
    if (operation.action == Action::destroy || operation.body == Body::destroys_pool) {
      alive[operation.pool] = false;
    }
  }
  if (has_clients) lines.emplace_back("main: join the clients");
  for (std::size_t index = 0; index < kMaxPools; ++index) {
    if (alive[index]) lines.push_back("main: destroy " + pool_name(index));
  }
  add_fault_lines(scenario, lines);
  return lines;
}

std::string event_phrase(const Scenario& scenario, const Event& event) {
  switch (event.kind) {
    case EventKind::construct_called: return "construct " + pool_name(event.subject);
    case EventKind::construct_returned:
      return event.result == Result::ok ? "" : "the constructor throws";
    case EventKind::destroy_called: return "destroy " + pool_name(event.subject);
    case EventKind::destroy_returned: return "the destructor returns";
    case EventKind::threads_left:
      return event.value == 0 ? "" : counted(event.value, "thread") + " still running";
    case EventKind::called: return call_name(scenario, event.subject);
    case EventKind::returned:
      return event.subject < scenario.operation_count ? return_phrase(scenario, event) : "";
    case EventKind::empty_task_called: return "a moved-from task is called";
    case EventKind::stall_began:
      return static_cast<faults::Kind>(event.detail) == faults::Kind::stall
                 ? "fault: this worker stalls"
                 : "fault: the close lands here";
    case EventKind::stall_ended: return "goes on";
    case EventKind::thread_refused: return "fault: the thread cannot be created";
    case EventKind::allocation_refused: return "fault: the allocation fails";
    default:
      return operation_of(event.subject) < scenario.operation_count ? task_phrase(scenario, event)
                                                                    : "";
  }
}

}  // namespace poolcheck::properties
