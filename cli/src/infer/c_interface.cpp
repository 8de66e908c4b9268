#include "infer/c_interface.hpp"

#include <algorithm>

#include "infer/vocabulary.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

constexpr const char* kWrapperName = "WrappedPool";

// Takes a handle, a function and that function's argument, in that order.
bool takes_c_task(const Function& function) {
  return function.parameters.size() >= 3 && function.parameters[2].type == "void*" &&
         !is_integer_type(function.parameters[1].type);
}

// "thpool_add_work" and "thpool_init" share "thpool_".
std::string without_shared_prefix(const std::string& name, const std::string& sibling) {
  auto end = std::mismatch(name.begin(), name.end(), sibling.begin(), sibling.end()).first;
  const auto starts_word = [&] {
    return *(end - 1) == '_' || (end != name.end() && *end >= 'A' && *end <= 'Z');
  };
  while (end != name.begin() && !starts_word()) --end;
  return {end, name.end()};
}

// Zero for each parameter from `first` on: flags, mostly, of which 0 is the default.
std::string zeros_from(const Function& function, std::size_t first) {
  std::string text;
  for (std::size_t index = first; index < function.parameters.size(); ++index) text += ", {}";
  return text;
}

class Wrapper {
 public:
  explicit Wrapper(const Function& submit)
      : submit_(submit), handle_(bare_name(submit.parameters[0].type)) {
    result_.outline.name = kWrapperName;
  }

  std::optional<CInterface> wrap(const Header& header) {
    for (const Function& function : header.outline.functions) consider(function);
    if (constructor_.empty() || destructor_.empty()) return std::nullopt;
    result_.definition = "extern \"C\" {\n" + include_line(header.name) + "}\n\nstruct " +
                         kWrapperName + " {\n" + constructor_ + destructor_ + submit_member() +
                         members_ + "  " + submit_.parameters[0].type + " handle;\n};\n";
    return result_;
  }

 private:
  void consider(const Function& function) {
    const std::string name = without_shared_prefix(function.name, submit_.name);
    const bool takes_handle =
        !function.parameters.empty() && bare_name(function.parameters[0].type) == handle_;
    if (!takes_handle && bare_name(function.result) == handle_ && constructor_.empty()) {
      add_constructor(function);
    } else if (takes_handle && is_among(folded(name), "destroy free delete release dispose")) {
      destructor_ = std::string("  ~") + kWrapperName + "() { " + function.name + "(handle" +
                    zeros_from(function, 1) + "); }\n";
      declare("~" + std::string(kWrapperName),
              {function.parameters.begin() + 1, function.parameters.end()}, function);
    } else if (takes_handle && function.parameters.size() == 1 &&
               role_of(name, false, false) == Role::wait) {
      members_ += "  void " + name + "() { " + function.name + "(handle); }\n";
      declare(name, {}, function);
    }
  }

  void add_constructor(const Function& function) {
    std::vector<Variable> parameters;
    Words declared;
    Words passed;
    for (const Variable& parameter : function.parameters) {
      const Setting setting = setting_of(parameter.name, parameter.type);
      const bool is_used = setting == Setting::workers || setting == Setting::capacity ||
                           (passed.empty() && is_integer_type(parameter.type));
      passed.push_back(is_used ? "size" + std::to_string(passed.size() + 1) : "{}");
      if (!is_used) continue;
      parameters.push_back({"int", setting == Setting::capacity ? "capacity" : "workers", false});
      declared.push_back("int " + passed.back());
    }
    constructor_ = std::string("  explicit ") + kWrapperName + "(" + join(declared, ", ") +
                   ") : handle(" + function.name + "(" + join(passed, ", ") + ")) {\n" +
                   "    if (!handle) throw std::runtime_error(\"" + function.name +
                   " failed\");\n  }\n";
    declare(kWrapperName, parameters, function);
  }

  std::string submit_member() {
    declare("submit", {{"void(*)(void*)", "", false}, {"void*", "", false}}, submit_);
    const std::string call = submit_.name + "(handle, reinterpret_cast<Function>(run), task" +
                             zeros_from(submit_, 3) + ")";
    // Through a template, since the declaration may name the function's type in any way.
    return "  template <class Result, class Handle, class Function, class... Rest>\n"
           "  static Function function_type(Result (*)(Handle, Function, Rest...));\n"
           "  auto submit(void (*run)(void*), void* task) {\n"
           "    using Function = decltype(function_type(" +
           submit_.name +
           "));\n"
           "    return " +
           call + (is_integer_type(submit_.result) ? " == 0" : "") + ";\n  }\n";
  }

  void declare(const std::string& name, const std::vector<Variable>& parameters,
               const Function& original) {
    result_.outline.functions.push_back({name, "", parameters, true, false, false, original.place});
  }

  const Function& submit_;
  const std::string handle_;
  CInterface result_;
  std::string constructor_, destructor_, members_;
};

}  // namespace

std::optional<CInterface> wrap_c_interface(const Header& header) {
  for (const Function& function : header.outline.functions) {
    if (!takes_c_task(function)) continue;
    if (std::optional<CInterface> wrapped = Wrapper(function).wrap(header)) return wrapped;
  }
  return std::nullopt;
}

}  // namespace poolcheck::cli
