// `list` and `explain`: the vocabulary of a check.
#include <algorithm>
#include <memory>

#include "builder/builtins.hpp"
#include "commands/command.hpp"
#include "commands/terminal.hpp"
#include "poolcheck/faults/plan.hpp"
#include "poolcheck/properties/invariant.hpp"
#include "text/layout.hpp"

namespace poolcheck::cli {
namespace {

using Glossary = std::vector<std::pair<std::string, std::string>>;

Glossary invariant_glossary() {
  Glossary entries;
  for (const auto& each : properties::invariants()) entries.emplace_back(each.name, each.promise);
  return entries;
}

Glossary fault_glossary() {
  Glossary entries;
  for (const faults::KindInfo& each : faults::kKinds) {
    const char* when = faults::kRunDefaults.contains(each.kind)     ? " (on in check and run)"
                       : faults::kCheckDefaults.contains(each.kind) ? " (on in check)"
                                                                    : " (off unless in --faults)";
    entries.emplace_back(each.name, std::string(each.effect) + when);
  }
  return entries;
}

Glossary contract_glossary() {
  return {
      {"destructor", "Backlog::runs (default) or dropped: what becomes of queued tasks"},
      {"when_full",
       "WhenFull::unbounded (default), blocks, rejects, drops_newest, drops_oldest or caller_runs"},
      {"on_throw",
       "OnThrow::automatic (default: contained with a future, else forbidden), contained, rethrown "
       "or forbidden"},
      {"after_close",
       "AfterClose::refuses (default), ignores, restarts or undefined: a later submit"},
      {"threads", "Threads::joined (default), detached, or shared with the whole process"},
      {"submit_from_task", "A task may submit (default true)"},
      {"concurrent_submit", "Any thread may submit while others use the pool (default true)"},
      {"concurrent_wait", "Any thread may wait for idle while others use the pool (default true)"},
      {"multiple_pools", "Two pools may be alive at once (default true)"},
      {"work_conserving", "No task stays queued while a worker is free (default true)"},
      {"exact_capacity",
       "The queue is full at Setup::capacity, no sooner and no later (default true)"},
      {"fifo", "Tasks start in the order of their submits (default false)"},
      {"elastic", "It may start empty, shrink to nothing and grow to max_workers (default false)"},
      {"caller_helps", "A thread that waits may run tasks (default false)"},
      {"pause_keeps_backlog",
       "While paused, waits and the destructor skip queued tasks (default false)"},
      {"concurrent_close", "Any number of closes, from any threads (default false)"},
      {"nested_wait", "A task may wait for its child's future, even on one worker (default false)"},
      {"destroy_from_task", "A task may destroy its own pool (default false)"},
      {"reentrant_captures", "The destructor of a task's capture may submit (default false)"},
      {"exact_workers", "The pool has Setup::workers workers (default true)"},
      {"own_deadlines",
       "A call with no timeout gives up after a long one of the pool's own (default false)"},
  };
}

Glossary member_glossary() {
  return {
      {"submit",
       "submit(Task) returns void, bool (false: refused) or a future of int; required. "
       "submit(Task, std::stop_token) cancels one task"},
      {"submit_for", "submit_for(Task, std::chrono::milliseconds) submits with a deadline"},
      {"drain", "drain() closes the pool, runs the backlog, and returns once it has stopped"},
      {"cancel", "cancel() does the same, but drops the backlog"},
      {"shutdown", "shutdown() does either"},
      {"close", "close() stops accepting, without waiting"},
      {"wait_idle", "wait_idle() waits for every task; the pool stays usable"},
      {"wait_idle_for", "bool wait_idle_for(std::chrono::milliseconds) is false if it gave up"},
      {"purge", "purge() drops the queued tasks; the pool stays usable"},
      {"pause", "pause() holds queued tasks back until resume()"},
      {"resize", "resize(std::size_t) sets the number of workers"},
      {"stats", "stats() returns the pool's own counters, as in poolcheck::Stats"},
      {"is_refusal",
       "static bool is_refusal(std::exception_ptr), for a pool that refuses through the future"},
  };
}

Glossary builtin_glossary() {
  Glossary entries;
  for (const std::string& name : builtin_names()) entries.emplace_back(name, builtin_summary(name));
  return entries;
}

struct Topic {
  const char* name;
  const char* title;
  Glossary (*entries)();
};

constexpr Topic kTopics[] = {
    {"invariants", "Invariants (poolcheck explain NAME)", invariant_glossary},
    {"faults", "Faults (--faults LIST)", fault_glossary},
    {"contract", "Fields of poolcheck::Contract, in their order", contract_glossary},
    {"members", "Members of an adapter", member_glossary},
    {"builtins", "Built-in pools (check --builtin NAME)", builtin_glossary},
};

std::string glossary_text(const std::string& title, const Glossary& entries) {
  const TextStyle style = terminal_style();
  std::size_t width = 0;
  for (const auto& entry : entries) width = std::max(width, entry.first.size());
  std::string text = painted(title, Tone::strong, style) + "\n";
  for (const auto& [name, meaning] : entries)
    text += wrapped("  " + padded(name, width + 2), meaning, style);
  return text;
}

std::string explanation(const std::string& name) {
  for (const properties::InvariantInfo& each : properties::invariants()) {
    // A finding's id is its invariant, a dash and four digits.
    const bool is_id =
        name.starts_with(std::string(each.name) + "-") &&
        name.find_first_not_of("0123456789abcdef", each.name.size() + 1) == std::string::npos;
    if (name != each.name && !is_id) continue;
    Glossary parts = {{"Promise", std::string(each.promise) + "."},
                      {"Usual cause", std::string(each.usual_cause)},
                      {"Usual fix", std::string(each.usual_fix)}};
    if (!each.needs.empty()) parts.emplace_back("Exercised by", std::string(each.needs) + ".");
    return glossary_text(std::string(each.name), parts);
  }
  for (const Topic& topic : kTopics) {
    for (const auto& entry : topic.entries()) {
      if (entry.first == name) return glossary_text(topic.title, {entry});
    }
  }
  throw stress::InputError("there is no invariant, fault or contract field '" + name +
                           "'; see poolcheck list");
}

}  // namespace

Action define_list(CLI::App& app) {
  const auto wanted = std::make_shared<std::string>();
  Words names;
  for (const Topic& topic : kTopics) names.emplace_back(topic.name);
  app.add_option("TOPIC", *wanted, "One of " + join(names, ", ") + " (default: all)")
      ->type_name("");
  return [wanted, names](const Words& /*trailing*/) {
    Words parts;
    for (const Topic& topic : kTopics) {
      if (wanted->empty() || *wanted == topic.name)
        parts.push_back(glossary_text(topic.title, topic.entries()));
    }
    if (parts.empty())
      throw stress::InputError("there is no list of '" + *wanted + "'; choose from " +
                               join(names, ", "));
    print(join(parts, "\n"));
    return kHeld;
  };
}

Action define_explain(CLI::App& app) {
  const auto name = std::make_shared<std::string>();
  app.add_option("NAME", *name, "An invariant, a finding's id, a fault or a contract field")
      ->type_name("")
      ->required();
  return [name](const Words& /*trailing*/) {
    print(explanation(*name));
    return kHeld;
  };
}

}  // namespace poolcheck::cli
