// The adapters that this program holds.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <utility>

#include "driver/run.hpp"
#include "poolcheck/properties/driver.hpp"

namespace poolcheck::properties {
namespace {

constinit std::array<detail::PoolTable, kMaxVariants> variants{};
constinit std::size_t registered = 0;

std::string_view name_of(const detail::PoolTable& table) {
  return std::string_view(table.name).substr(0, VariantName().size() - 1);
}

}  // namespace

const detail::PoolTable& driver::variant_table(std::size_t variant) { return variants[variant]; }

std::size_t variant_count() { return registered; }

PoolDescription describe_variant(std::size_t variant) {
  const detail::PoolTable& table = variants[variant];
  PoolDescription pool;
  name_of(table).copy(pool.variant.data(), pool.variant.size());
  pool.contract = table.contract;
  const std::pair<Member, bool> members[] = {
      {Member::future, table.submit.future_size != 0},
      {Member::submit_for, table.submit_for.submit != nullptr},
      {Member::submit_stoppable, table.submit_stoppable.submit != nullptr},
      {Member::drain, table.drain != nullptr},
      {Member::cancel, table.cancel != nullptr},
      {Member::shutdown, table.shutdown != nullptr},
      {Member::close, table.close != nullptr},
      {Member::wait_idle, table.wait_idle != nullptr},
      {Member::wait_idle_for, table.wait_idle_for != nullptr},
      {Member::purge, table.purge != nullptr},
      {Member::pause, table.pause != nullptr},
      {Member::resize, table.resize != nullptr},
      {Member::stats, table.stats != nullptr},
      {Member::is_refusal, table.is_refusal != nullptr},
  };
  for (const auto& [member, present] : members) {
    if (present) pool.members.insert(member);
  }
  return pool;
}

std::optional<std::size_t> find_variant(std::string_view name) {
  for (std::size_t variant = 0; variant < registered; ++variant) {
    if (name_of(variants[variant]) == name) return variant;
  }
  return std::nullopt;
}

}  // namespace poolcheck::properties

bool poolcheck::detail::register_pool(const PoolTable& table) {
  using namespace properties;
  // Code that comes after the checkpoint registers its adapters again in every schedule.
  const auto same_name = find_variant(name_of(table));
  if (same_name && variants[*same_name].construct == table.construct) return true;
  // A scenario names its variant, so one that could not be told apart would go unchecked.
  const char* const problem = same_name                    ? "another adapter has the same name"
                              : registered == kMaxVariants ? "there are too many adapters"
                                                           : nullptr;
  if (problem != nullptr) {
    std::fprintf(stderr, "poolcheck: cannot register %s: %s\n", table.name, problem);
    std::_Exit(2);
  }
  variants[registered++] = table;
  return true;
}
