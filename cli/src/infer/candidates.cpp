#include "infer/candidates.hpp"

#include <algorithm>

#include "infer/c_interface.hpp"
#include "infer/pool_class.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

using Kind = Candidate::Kind;

// Each one's body is compiled, which takes time.
constexpr std::size_t kMostSubmits = 3;

trial::Returns declared_result(const Function& function) {
  const std::string result = folded(function.result);
  if (result.ends_with("bool")) return trial::Returns::boolean;
  return mentions_any(result, "future auto") ? trial::Returns::future : trial::Returns::nothing;
}

bool is_known(Setting setting) { return setting != Setting::unknown && setting != Setting::other; }

std::string value_for(Setting setting, Candidate& candidate) {
  candidate.sets_workers |= setting == Setting::workers;
  candidate.sets_capacity |= setting == Setting::capacity;
  if (setting == Setting::keep_alive) return "setup.keep_alive";
  return setting == Setting::workers ? "setup.workers" : "setup.capacity";
}

// Writes a function that fills in an options class. False if nothing in it counts workers.
bool write_options_helper(const Class& options, const std::string& type, Candidate& candidate) {
  std::string body;
  for (const Variable& field : options.public_fields) {
    const Setting setting = setting_of(field.name, field.type);
    if (!is_known(setting)) continue;
    body += "  options." + field.name + " = " + value_for(setting, candidate) + ";\n";
  }
  for (const Function& setter : options.functions) {
    if (!setter.is_public || setter.name == options.name || setter.parameters.size() != 1) continue;
    // Only the workers: a setter for the queue's size tends to have rules, such as a power of two.
    if (setting_of(setter.name, setter.parameters[0].type) != Setting::workers) continue;
    body += "  options." + setter.name + "(" + value_for(Setting::workers, candidate) + ");\n";
  }
  if (body.empty()) return false;
  candidate.helper = "static auto pool_options(const poolcheck::Setup& setup) {\n  " + type +
                     " options{};\n" + body + "  return options;\n}\n";
  return true;
}

class Proposer {
 public:
  Proposer(const Outline& outline, Candidates& result) : outline_(outline), result_(result) {}

  void propose(const std::vector<Function>& functions) {
    for (const Function& function : functions) {
      if (function.name.empty()) propose_making(function);
    }
    propose_making({});
    std::stable_sort(result_.all.begin(), result_.all.end(),
                     [](const auto& one, const auto& other) {
                       return std::pair(one.sets_workers, one.sets_capacity) >
                              std::pair(other.sets_workers, other.sets_capacity);
                     });
    propose_submits(functions);
    for (const Function& function : functions) {
      if (!function.name.empty() && function.name[0] != '~') propose_member(function);
    }
  }

 private:
  void add(const Candidate& candidate) {
    const auto same = [&](const Candidate& other) {
      return other.kind == candidate.kind && other.text == candidate.text;
    };
    if (std::none_of(result_.all.begin(), result_.all.end(), same))
      result_.all.push_back(candidate);
  }

  // Nothing if a parameter needs a value that we cannot make up.
  std::optional<std::string> arguments_for(const Function& function, Candidate& candidate) const {
    Words arguments;
    std::size_t needed = 0;
    for (const Variable& parameter : function.parameters) {
      const std::optional<std::string> value = argument_for(parameter, candidate);
      if (!value && parameter.has_default) break;
      if (!value) return std::nullopt;
      arguments.push_back(*value);
      if (!parameter.has_default || value->front() != '"') needed = arguments.size();
    }
    arguments.resize(needed);
    return join(arguments, ", ");
  }

  std::optional<std::string> argument_for(const Variable& parameter, Candidate& candidate) const {
    Setting setting = setting_of(parameter.name, parameter.type);
    const std::string name = folded(parameter.name);
    const std::string type = bare_name(parameter.type);
    const Class* options = outline_.find(type, result_.pool.scope + result_.pool.name + "::");
    if (options != nullptr && options->name != result_.pool.name && candidate.helper.empty()) {
      const std::string own_scope = result_.pool.scope + result_.pool.name + "::";
      const std::string scope = options->scope == own_scope ? result_.type + "::" : options->scope;
      if (write_options_helper(*options, scope + options->name, candidate))
        return "pool_options(setup)";
    }
    // A number with a bare name: workers come first, and a bound on the queue second.
    const bool is_own_number = type.ends_with("_t") && setting_of(name, "int") == Setting::workers;
    if (setting == Setting::unknown && (is_integer_type(parameter.type) || is_own_number)) {
      if (!candidate.sets_workers || is_among(name, "max maxnum maxcount")) {
        setting = Setting::workers;
      } else if (name.size() <= 2 || mentions_any(name, "size max limit")) {
        setting = Setting::capacity;
      }
    }
    if (is_known(setting)) return value_for(setting, candidate);
    if (is_among(type, "string string_view char")) return "\"pool\"";
    // A switch or a policy. The trial shows whether its zero value will do.
    const bool is_switch = type == "bool" || mentions_any(folded(type), "policy mode strategy");
    if (is_switch && !parameter.has_default) return type == "bool" ? "false" : "{}";
    return std::nullopt;
  }

  void propose_making(const Function& constructor) {
    Candidate candidate;
    candidate.kind = Kind::making;
    if (const auto arguments = arguments_for(constructor, candidate)) {
      candidate.text = *arguments;
      add(candidate);
    }
  }

  void propose_submits(const std::vector<Function>& functions) {
    constexpr int kNoFuture = 50;
    constexpr int kUnknownName = 1000;
    std::vector<std::pair<int, Candidate>> ranked;
    for (const Function& function : functions) {
      const std::optional<std::size_t> position = task_parameter(function);
      if (function.name.empty() || !position) continue;
      const std::optional<Candidate> candidate = submit_through(function, *position);
      if (!candidate) continue;
      const bool may_be_future = candidate->expected_result == trial::Returns::future;
      ranked.emplace_back(
          submit_rank(function.name).value_or(kUnknownName) + (may_be_future ? 0 : kNoFuture),
          *candidate);
    }
    std::stable_sort(ranked.begin(), ranked.end(),
                     [](const auto& one, const auto& other) { return one.first < other.first; });
    const std::size_t before = result_.all.size();
    for (const auto& [rank, candidate] : ranked) {
      // A name that we do not know is tried only for want of one that we do.
      const bool is_wild_guess = rank >= kUnknownName && ranked.front().first < kUnknownName;
      if (!is_wild_guess && result_.all.size() - before < kMostSubmits) add(candidate);
    }
  }

  static std::optional<Candidate> submit_through(const Function& function, std::size_t position) {
    Candidate candidate;
    candidate.kind = Kind::submit;
    candidate.name = function.name;
    candidate.place = function.place;
    candidate.expected_result = declared_result(function);
    Words arguments;
    for (std::size_t index = 0; index < function.parameters.size(); ++index) {
      const Variable& parameter = function.parameters[index];
      if (index == position) {
        arguments.emplace_back(kTaskMark);
      } else if (index == position + 1 && parameter.type == "void*") {
        candidate.form = trial::Form::pointer;
        arguments.emplace_back(kTaskMark);
      } else if (index > position && parameter.has_default) {
        break;
      } else if (is_duration_type(parameter.type) ||
                 task_parameter({"", "", {parameter}, {}, {}, {}, {}})) {
        return std::nullopt;  // A timed submit, or a loop.
      } else {
        arguments.emplace_back("{}");
      }
    }
    if (candidate.form == trial::Form::pointer) arguments[position] = kRunPointerTask;
    candidate.text = "pool." + function.name + "(" + join(arguments, ", ") + ")";
    return candidate;
  }

  void propose_member(const Function& function) {
    const std::vector<Variable>& parameters = function.parameters;
    const bool needs_nothing = parameters.empty() || parameters[0].has_default;
    const bool takes_duration = !parameters.empty() && is_duration_type(parameters[0].type);
    Candidate candidate;
    candidate.name = function.name;
    candidate.place = function.place;
    candidate.expected_result = declared_result(function);
    const std::optional<std::string> arguments = arguments_for(function, candidate);
    const auto offer = [&](Role role, const std::string& text) {
      candidate.role = role;
      candidate.text = "pool." + function.name + "(" + text + ")";
      if (role != Role::none) add(candidate);
      return role != Role::none;
    };
    bool has_role = takes_duration && offer(role_of(function.name, false, true), "timeout");
    if (candidate.sets_workers && arguments) {
      has_role |= offer(role_of(function.name, true, false), *arguments);
    }
    if (!has_role || takes_duration) {
      candidate.sets_workers = candidate.sets_capacity = false;
      const Role role = role_of(function.name, false, false);
      if (needs_nothing) has_role |= offer(role, "");
      if (role == Role::close && !needs_nothing && parameters[0].type == "bool")
        has_role |= offer(role, "true");
    }
    if (!has_role && !function.is_const && !submit_rank(function.name) &&
        std::count(result_.unknown_members.begin(), result_.unknown_members.end(), function.name) ==
            0) {
      result_.unknown_members.push_back(function.name);
    }
  }

  const Outline& outline_;
  Candidates& result_;
};

}  // namespace

Candidates find_candidates(const Header& header, const std::string& class_name) {
  Candidates result;
  const PoolClass chosen = choose_pool_class(header, class_name);
  if (chosen.definition != nullptr) {
    result.type = chosen.type;
    result.pool = *chosen.definition;
  } else if (const std::optional<CInterface> wrapper = wrap_c_interface(header)) {
    result.type = wrapper->outline.name;
    result.pool = wrapper->outline;
    result.preamble = wrapper->definition;
  } else {
    throw stress::InputError(
        header.name + " defines no class that looks like a thread pool, with " +
        "a public member that takes a task; name one with --class, or write an adapter");
  }
  Proposer(header.outline, result).propose(public_functions(header.outline, result.pool));
  return result;
}

std::string with_task(std::string text, const std::string& task) {
  return text.replace(text.rfind(kTaskMark), kTaskMark.size(), task);
}

}  // namespace poolcheck::cli
