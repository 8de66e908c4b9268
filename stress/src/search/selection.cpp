#include "search/selection.hpp"

#include <fmt/format.h>

#include "files/names.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

template <typename Infos>
[[noreturn]] void refuse_name(const char* what, const std::string& name, const Infos& infos) {
  std::vector<std::string_view> names;
  names.reserve(infos.size());
  for (const auto& info : infos) names.push_back(info.name);
  throw InputError(
      fmt::format("there is no {} named '{}'; there are: {}", what, name, fmt::join(names, ", ")));
}

properties::InvariantSet invariants_named(const std::vector<std::string>& names) {
  properties::InvariantSet set;
  for (const std::string& name : names) {
    const auto invariant = properties::invariant_named(name);
    if (!invariant) refuse_name("invariant", name, properties::invariants());
    set.insert(*invariant);
  }
  return set;
}

}  // namespace

properties::InvariantSet selected_invariants(SubjectKind kind, const Options& options) {
  const properties::InvariantSet only = invariants_named(options.only),
                                 skipped = invariants_named(options.skip),
                                 required = invariants_named(options.require);
  properties::InvariantSet selected;
  for (const properties::InvariantInfo& info : properties::invariants()) {
    const bool chosen =
        (only.empty() || only.contains(info.invariant)) && !skipped.contains(info.invariant);
    if (!chosen && required.contains(info.invariant)) {
      throw InputError(fmt::format("{} is required, but also left out", info.name));
    }
    if (chosen && (kind == SubjectKind::pool || kProgramInvariants.contains(info.invariant))) {
      selected.insert(info.invariant);
    }
  }
  if (selected.empty()) throw InputError("no invariant is left to check");
  return selected;
}

scheduler::StrategyKind selected_strategy(const Options& options) {
  if (const auto strategy = from_word<scheduler::StrategyKind>(options.strategy)) return *strategy;
  throw InputError(fmt::format("there is no strategy named '{}'; there are: {}", options.strategy,
                               fmt::join(words_for(scheduler::StrategyKind{}), ", ")));
}

faults::KindSet selected_faults(SubjectKind kind, const Options& options) {
  const bool is_pool = kind == SubjectKind::pool;
  if (!options.faults) return is_pool ? faults::kCheckDefaults : faults::kRunDefaults;
  faults::KindSet selected;
  for (const std::string& name : *options.faults) {
    const auto fault = faults::kind_named(name);
    if (!fault) refuse_name("fault", name, faults::kKinds);
    if (!is_pool && fault != faults::Kind::spurious_wake && fault != faults::Kind::timeout) {
      throw InputError(
          fmt::format("the fault '{}' needs a pool; a whole program can be given "
                      "spurious-wake and timeout",
                      name));
    }
    selected.insert(*fault);
  }
  return selected;
}

}  // namespace poolcheck::stress
