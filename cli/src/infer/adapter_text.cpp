#include "infer/adapter_text.hpp"

#include <fmt/core.h>

#include "poolcheck/cli/words.hpp"
#include "text/layout.hpp"

namespace poolcheck::cli {
namespace {

// Designated initialisers must keep Contract's order.
constexpr const char* kContractOrder =
    "destructor when_full on_throw after_close threads submit_from_task concurrent_submit "
    "concurrent_wait work_conserving exact_capacity elastic caller_helps pause_keeps_backlog "
    "exact_workers own_deadlines";

constexpr const char* kVoidFuture = R"(  template <class Done>
  struct Future {
    int get() { return done.get(), *result; }
    bool valid() const { return done.valid(); }
    auto wait_for(std::chrono::seconds timeout) { return done.wait_for(timeout); }
    Done done;
    std::shared_ptr<int> result;
  };
)";

// The exact type, since a task's own exception may derive from it.
constexpr const char* kIsRefusal = R"(  static bool is_refusal(std::exception_ptr error) try {{
    std::rethrow_exception(error);
  }} catch (const {0}& refusal) {{
    return typeid(refusal) == typeid({0});
  }} catch (...) {{
    return false;
  }}
)";

constexpr const char* kAdvice = R"(// An adapter for {type}, inferred by poolcheck. Check it with
//
//   poolcheck check THIS_FILE{arguments}
//
// The contract is what the pool did in a few plain trials. Where its documentation promises more,
// or less, change it: `poolcheck list contract` has every field. `poolcheck list members` has the
// optional members, each of which brings more invariants into play.
)";

std::string task_argument(const Plan& plan) {
  if (plan.submit.form == trial::Form::pointer) return "task.release()";
  const bool stores = plan.submit.returns == trial::Returns::void_future;
  const std::string capture =
      stores ? "[task = std::move(task), result]" : "[task = std::move(task)]";
  const std::string run = stores ? " { *result = task(); }" : " { task(); }";
  switch (plan.submit.form) {
    case trial::Form::with_id:
      if (!stores) return capture + "(std::size_t) { return task(); }";
      [[fallthrough]];
    case trial::Form::with_id_no_result: return capture + "(std::size_t)" + run;
    case trial::Form::packaged: return "std::packaged_task<void()>(" + capture + run + ")";
    case trial::Form::task:
      if (!stores) return "std::move(task)";
      [[fallthrough]];
    default: return capture + run;
  }
}

std::string submit_text(const Candidates& candidates, const Plan& plan) {
  const std::string call = with_task(candidates.all[plan.basics.submit].text, task_argument(plan));
  const std::string head = " submit(poolcheck::Task task) {";
  switch (plan.submit.returns) {
    case trial::Returns::nothing: return "  void" + head + " " + call + "; }\n";
    case trial::Returns::other: return "  void" + head + " (void)" + call + "; }\n";
    case trial::Returns::optional_future:
      return "  auto" + head + "\n    auto future = " + call +
             ";\n    return future ? std::move(*future) : decltype(future)::value_type();\n  }\n";
    case trial::Returns::void_future:
      return kVoidFuture + ("  auto" + head) +
             "\n    auto result = std::make_shared<int>();\n    auto done = " + call +
             ";\n    return Future<decltype(done)>{std::move(done), result};\n  }\n";
    default: return "  auto" + head + " return " + call + "; }\n";
  }
}

std::string contract_text(const Plan& plan, bool with_comments) {
  std::string fields;
  for (const std::string& field : split_words(kContractOrder)) {
    if (!plan.contract.contains(field)) continue;
    const Clause& clause = plan.contract.at(field);
    fields += "      ." + field + " = " + clause.value + "," +
              (with_comments ? "  // Since " + clause.reason + "." : "") + "\n";
  }
  return "  static constexpr poolcheck::Contract contract{" +
         (fields.empty() ? "" : "\n" + fields + "  ") + "};\n";
}

bool stops_the_pool(const std::string& member) { return is_among(member, "drain shutdown cancel"); }

std::string members_text(const Candidates& candidates, const Plan& plan, bool with_comments) {
  std::string text;
  bool stops = false;
  for (const auto& [name, number] : plan.members) {
    const std::string& call = candidates.all[number].text;
    stops |= stops_the_pool(name);
    if (name == "wait_idle_for") {
      text += "  bool wait_idle_for(std::chrono::milliseconds timeout) { return " + call + "; }\n";
    } else if (stops_the_pool(name)) {
      text += fmt::format("  void {}() {{\n    if (!std::exchange(stopped, true)) {};\n  }}\n",
                          name, call);
    } else {
      text += fmt::format("  void {}() {{ {}; }}\n", name, call);
    }
  }
  if (!plan.refusal_type.empty()) text += fmt::format(kIsRefusal, plan.refusal_type);
  if (!stops) return text + "\n";
  return text + "\n  bool stopped = false;" +
         (with_comments ? "  // Not every pool may be stopped twice." : "") + "\n";
}

// Other than those that a doubt names already.
Words unused_members(const Candidates& candidates, const Plan& plan) {
  std::set<std::string> names(candidates.unknown_members.begin(), candidates.unknown_members.end());
  for (const Candidate& candidate : candidates.all) {
    if (!candidate.name.empty() &&
        join(plan.doubts, "").find(candidate.name + "()") == std::string::npos)
      names.insert(candidate.name);
  }
  for (const auto& [name, number] : plan.members) names.erase(candidates.all[number].name);
  for (const int number : {plan.basics.starter, plan.basics.submit}) {
    if (number != kNoCandidate) names.erase(candidates.all[number].name);
  }
  return {names.begin(), names.end()};
}

std::string without_prefix(const std::string& value) { return value.substr(value.rfind(':') + 1); }

}  // namespace

std::string opening_advice(const Candidates& candidates, const Plan& plan, const Recipe& recipe) {
  std::string arguments;
  for (const std::string& word :
       recipe.sources + (recipe.flags.empty() ? Words{} : Words{"--"} + recipe.flags))
    arguments += " " + shell_word(word);
  std::string text = fmt::format(kAdvice, fmt::arg("type", printable(candidates.type)),
                                 fmt::arg("arguments", arguments));
  for (const std::string& doubt : plan.doubts) text += "//\n// Unsure: " + doubt + "\n";
  const Words unused = unused_members(candidates, plan);
  return unused.empty() ? text : text + "//\n// Not called: " + join(unused, ", ") + ".\n";
}

std::string adapter_text(const Header& header, const Candidates& candidates, const Plan& plan,
                         bool with_comments) {
  const Candidate& making = candidates.all[plan.basics.making];
  std::string text = "#include <poolcheck/adapter.hpp>\n";
  if (plan.submit.form == trial::Form::packaged) text += "#include <future>\n";
  text += pool_declarations(header, candidates) + "\n";
  std::string start = "{}";
  std::string helper = making.helper;
  if (plan.basics.starter != kNoCandidate) {
    const std::string& call = candidates.all[plan.basics.starter].text;
    start = plan.closes_first.empty()
                ? "{ " + call + "; }"
                : "{\n    try {\n      " + call + ";\n    } catch (...) {\n      " +
                      plan.closes_first + "();\n      throw;\n    }\n  }";
    if (helper.empty()) helper = candidates.all[plan.basics.starter].helper;
  }
  if (!helper.empty()) text += helper + "\n";
  text += "struct PoolAdapter {\n" + contract_text(plan, with_comments) + "\n";
  text += "  explicit PoolAdapter(const poolcheck::Setup& setup) : pool(" + making.text + ") " +
          start + "\n";
  if (!plan.closes_first.empty()) text += "  ~PoolAdapter() { " + plan.closes_first + "(); }\n";
  text += submit_text(candidates, plan) + members_text(candidates, plan, with_comments);
  return text + "  ::" + candidates.type + " pool;\n};\nPOOLCHECK_POOL(PoolAdapter);\n";
}

std::string plan_summary(const Header& header, const Candidates& candidates, const Plan& plan) {
  std::string text = "Inferred from " + printable(header.name) + ":\n";
  const auto row = [&](const std::string& title, const std::string& value) {
    text += wrapped("  " + padded(title, 15), printable(value), {});
  };
  const int starter = plan.basics.starter;
  row("pool", candidates.type + "(" + candidates.all[plan.basics.making].text + ")" +
                  (starter == kNoCandidate ? "" : ", then " + candidates.all[starter].text));
  const bool takes_id = plan.submit.form == trial::Form::with_id ||
                        plan.submit.form == trial::Form::with_id_no_result;
  const Words results = {"nothing",
                         "bool",
                         "a future",
                         "a future of void",
                         "a future or nothing",
                         "a value that is ignored"};
  row("submit", with_task(candidates.all[plan.basics.submit].text, "task") + ", which returns " +
                    results.at(static_cast<std::size_t>(plan.submit.returns)) +
                    (takes_id ? "; the task gets a thread id" : ""));
  for (const auto& [name, number] : plan.members) row(name, candidates.all[number].text);
  for (const auto& [field, clause] : plan.contract) {
    row("contract", field + " = " + without_prefix(clause.value) + ", since " + clause.reason);
  }
  if (const Words unused = unused_members(candidates, plan); !unused.empty())
    row("not called", join(unused, ", "));
  for (const std::string& doubt : plan.doubts) row("unsure", doubt);
  return text;
}

}  // namespace poolcheck::cli
