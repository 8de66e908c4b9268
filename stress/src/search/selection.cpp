#include "search/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "files/names.hpp"
#include "poolcheck/properties/generate.hpp"
#include "worker/symptoms.hpp"

namespace poolcheck::stress {
namespace {

// The places of the chosen names in the list, in the list's order.
std::set<std::size_t> places_of(const char* what, const std::vector<std::string>& chosen,
                                const std::vector<std::string_view>& names) {
  std::set<std::size_t> places;
  for (const std::string& name : chosen) {
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) {
      throw InputError(fmt::format("there is no {} named '{}'; there are: {}", what, name,
                                   fmt::join(names, ", ")));
    }
    places.insert(static_cast<std::size_t>(found - names.begin()));
  }
  return places;
}

// The same, but choosing none chooses all.
template <typename Number>
std::vector<Number> numbers_of(const char* what, const std::vector<std::string>& chosen,
                               const std::vector<std::string_view>& names) {
  const std::set<std::size_t> places = places_of(what, chosen, names);
  std::vector<Number> numbers;
  for (Number number = 0; number < names.size(); ++number) {
    if (places.empty() || places.contains(number)) numbers.push_back(number);
  }
  return numbers;
}

// `infos` is in the enumeration's order.
template <typename Enum, typename Infos>
faults::EnumSet<Enum> set_of(const char* what, const std::vector<std::string>& chosen,
                             const Infos& infos) {
  std::vector<std::string_view> names;
  names.reserve(infos.size());
  for (const auto& info : infos) names.push_back(info.name);
  faults::EnumSet<Enum> set;
  for (const std::size_t place : places_of(what, chosen, names))
    set.insert(static_cast<Enum>(place));
  return set;
}

properties::InvariantSet invariants_named(const std::vector<std::string>& names) {
  return set_of<properties::Invariant>("invariant", names, properties::invariants());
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

faults::KindSet selected_faults(SubjectKind kind, const Options& options) {
  const bool is_pool = kind == SubjectKind::pool;
  if (!options.faults) return is_pool ? faults::kCheckDefaults : faults::kRunDefaults;
  const auto selected = set_of<faults::Kind>("fault", *options.faults, faults::kKinds);
  constexpr faults::KindSet kForPrograms{faults::Kind::spurious_wake, faults::Kind::timeout};
  if (!is_pool && !kForPrograms.includes(selected)) {
    throw InputError("a whole program can be given only the faults spurious-wake and timeout");
  }
  return selected;
}

scheduler::StrategyKind selected_strategy(const Options& options) {
  constexpr auto kNames = words_for(scheduler::StrategyKind{});
  return static_cast<scheduler::StrategyKind>(
      *places_of("strategy", {options.strategy}, {kNames.begin(), kNames.end()}).begin());
}

std::vector<std::uint32_t> selected_variants(const std::vector<properties::PoolDescription>& pools,
                                             const Options& options) {
  std::vector<std::string_view> names;
  names.reserve(pools.size());
  for (const properties::PoolDescription& pool : pools) names.emplace_back(pool.variant.data());
  return numbers_of<std::uint32_t>("variant", options.variants, names);
}

std::vector<std::uint64_t> selected_fixed_scenarios(const Options& options) {
  std::vector<std::string_view> names(properties::fixed_scenario_count());
  for (std::size_t number = 0; number < names.size(); ++number)
    names[number] = properties::fixed_scenario_name(number);
  return numbers_of<std::uint64_t>("fixed scenario", options.scenarios, names);
}

}  // namespace poolcheck::stress
