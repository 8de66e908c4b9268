#include "infer/pool_class.hpp"

#include <algorithm>
#include <map>

#include "infer/vocabulary.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

constexpr int kDeepestInheritance = 8;

void add_public_functions(const Outline& outline, const Class& owner, int depth,
                          std::vector<Function>& functions) {
  for (Function function : owner.functions) {
    if (function.name == owner.name) function.name.clear();  // Marks a constructor.
    if (function.is_public) functions.push_back(function);
  }
  if (depth == kDeepestInheritance) return;
  for (const std::string& name : owner.bases) {
    const Class* base = outline.find(name, owner.scope);
    if (base != nullptr && base != &owner)
      add_public_functions(outline, *base, depth + 1, functions);
  }
}

// A type for each template parameter that has no default, or an alias that supplies them.
std::string type_of(const Outline& outline, const Class& pool) {
  if (!pool.is_template) return pool.scope + pool.name;
  Words arguments;
  for (const Variable& parameter : pool.template_parameters) {
    const bool counts_workers = setting_of(parameter.name, parameter.type) == Setting::workers;
    if (parameter.has_default && !(counts_workers && arguments.empty())) break;
    const bool is_number = is_integer_type(parameter.type);
    const bool is_capacity = setting_of(parameter.name, parameter.type) == Setting::capacity;
    arguments.emplace_back(!is_number ? "std::function<void()>" : is_capacity ? "4" : "2");
  }
  for (const Alias& alias : outline.aliases) {
    const bool is_member = alias.scope.starts_with(pool.scope + pool.name + "::");
    if (!arguments.empty() && alias.target == pool.name && !is_member)
      return alias.scope + alias.name;
  }
  return pool.scope + pool.name + "<" + join(arguments, ", ") + ">";
}

// 0: not a pool.
int likeness(const Header& header, const Class& candidate) {
  const std::vector<Function> functions = public_functions(header.outline, candidate);
  const std::string name = folded(candidate.name);
  const bool is_named_pool = mentions_any(name, "pool executor");
  const bool takes_tasks =
      std::any_of(functions.begin(), functions.end(), [&](const Function& each) {
        return !each.name.empty() && task_parameter(each) &&
               (is_named_pool || submit_rank(each.name));
      });
  const bool has_usual_submit = std::any_of(
      functions.begin(), functions.end(),
      [](const Function& each) { return task_parameter(each) && submit_rank(each.name); });
  const bool is_abstract = std::any_of(candidate.functions.begin(), candidate.functions.end(),
                                       [](const Function& each) { return each.is_pure; });
  if (!takes_tasks || is_abstract) return 0;
  const auto has_threads = [](const std::vector<Variable>& fields) {
    return std::any_of(fields.begin(), fields.end(), [](const Variable& field) {
      return mentions_any(folded(field.type + field.name), "thread worker");
    });
  };
  const bool is_threaded =
      has_threads(candidate.other_fields) || has_threads(candidate.public_fields);
  if (!is_named_pool && !is_threaded && !mentions_any(name, "schedul dispatch work system"))
    return 0;

  const bool is_base = std::any_of(
      header.outline.classes.begin(), header.outline.classes.end(), [&](const Class& other) {
        return std::count(other.bases.begin(), other.bases.end(), candidate.name) != 0;
      });
  std::error_code ignored;
  // Each sign outweighs all the later ones together.
  int score = 1;
  for (const bool sign :
       {!mentions_any(folded(candidate.scope), "detail internal impl"), has_usual_submit,
        is_named_pool, equivalent(header.file, candidate.place.file, ignored),
        name.ends_with("pool"), !is_base, name == folded(header.file.stem().string())}) {
    score = score * 2 + (sign ? 1 : 0);
  }
  return score;
}

PoolClass named_class(const Header& header, const std::string& wanted) {
  const std::size_t angle = wanted.find('<');
  const std::string path = wanted.substr(0, angle);
  const std::string suffix = path.starts_with("::") ? path : "::" + path;
  std::map<std::string, PoolClass> matches;
  for (const Class& each : header.outline.classes) {
    const std::string full = each.scope + each.name;
    if (!("::" + full).ends_with(suffix)) continue;
    matches[full] = {&each, angle == std::string::npos ? type_of(header.outline, each)
                                                       : full + wanted.substr(angle)};
  }
  for (const Alias& alias : header.outline.aliases) {
    const std::string full = alias.scope + alias.name;
    const Class* target = header.outline.find(alias.target, alias.scope);
    if (target != nullptr && ("::" + full).ends_with(suffix))
      matches.insert({full, {target, full}});
  }
  if (const auto exact = matches.find(suffix.substr(2)); exact != matches.end())
    return exact->second;
  if (matches.size() == 1) return matches.begin()->second;

  Words names;
  for (const Class& each : header.outline.classes) {
    const std::string full = each.scope + each.name;
    if (matches.empty() ? likeness(header, each) > 0 : matches.contains(full))
      names.push_back(full);
  }
  throw stress::InputError(header.name +
                           (matches.empty() ? " defines no class " : " has more than one ") +
                           wanted + (names.empty() ? "" : "; choose from " + join(names, ", ")));
}

}  // namespace

std::vector<Function> public_functions(const Outline& outline, const Class& owner) {
  std::vector<Function> functions;
  add_public_functions(outline, owner, 0, functions);
  return functions;
}

std::optional<std::size_t> task_parameter(const Function& function) {
  for (std::size_t index = 0; index < function.parameters.size(); ++index) {
    const Variable& parameter = function.parameters[index];
    const std::string type = folded(bare_name(parameter.type));
    const bool is_plain = is_integer_type(parameter.type) || is_duration_type(parameter.type) ||
                          is_among(type, "bool char string stringview double") ||
                          mentions_any(type, "prio token option");
    if (!is_plain || parameter.type.find('(') != std::string::npos) return index;
  }
  return std::nullopt;
}

PoolClass choose_pool_class(const Header& header, const std::string& wanted) {
  if (!wanted.empty()) return named_class(header, wanted);
  std::map<int, std::vector<const Class*>> by_likeness;
  for (const Class& each : header.outline.classes) {
    if (const int score = likeness(header, each)) by_likeness[score].push_back(&each);
  }
  if (by_likeness.empty()) return {};
  const std::vector<const Class*>& best = by_likeness.rbegin()->second;
  if (best.size() == 1) return {best.front(), type_of(header.outline, *best.front())};
  Words names;
  for (const Class* each : best) names.push_back(each->scope + each->name);
  throw stress::InputError(header.name +
                           " has several pools; choose one with --class: " + join(names, ", "));
}

}  // namespace poolcheck::cli
