#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/report_file.hpp"
#include "search/regroup.hpp"
#include "search/verdict.hpp"

namespace poolcheck::stress {
namespace {

// The element of `list` with the same key as `item`, or null after appending `item`.
template <typename T, typename Key>
T* match_or_append(std::vector<T>& list, const T& item, Key key) {
  const auto found = std::ranges::find(list, std::invoke(key, item), key);
  if (found != list.end()) return &*found;
  list.push_back(item);
  return nullptr;
}

void add_counts(std::vector<Count>& total, const std::vector<Count>& counts) {
  for (const Count& count : counts) {
    if (Count* sum = match_or_append(total, count, &Count::name)) sum->schedules += count.schedules;
  }
}

void add_distinct(std::vector<std::string>& total, const std::vector<std::string>& texts) {
  for (const std::string& text : texts) match_or_append(total, text, std::identity{});
}

void add_coverage(Coverage& total, const Coverage& coverage) {
  for (const EngineCoverage& engine : coverage.engines) {
    if (EngineCoverage* sum = match_or_append(total.engines, engine, &EngineCoverage::engine)) {
      sum->schedules += engine.schedules;
      sum->scenarios += engine.scenarios;
      sum->steps += engine.steps;
      sum->seconds += engine.seconds;
      if (sum->gave_up.empty()) sum->gave_up = engine.gave_up;
    }
  }
  add_counts(total.invariants, coverage.invariants);
  add_counts(total.faults, coverage.faults);
  add_distinct(total.uninstrumented, coverage.uninstrumented);
}

void add_shard(Report& total, const Report& shard) {
  add_coverage(total.coverage, shard.coverage);
  add_distinct(total.notes, shard.notes);
  add_distinct(total.required, shard.required);
  std::erase_if(total.stale_baseline, [&](const std::string& id) {
    return std::ranges::count(shard.stale_baseline, id) == 0;
  });
  total.interrupted = total.interrupted || shard.interrupted;
  if (total.reason.empty()) total.reason = shard.reason;
}

std::string campaign_of(const Report& report) {
  return fmt::format("{} with seed {} in {} shards", report.subject, report.seed,
                     report.shard.count);
}

void require_same_settings(const Report& one, const Report& other) {
  for (const Setting& setting : one.settings) {
    const auto twin = std::ranges::find(other.settings, setting.name, &Setting::name);
    const std::string value = twin == other.settings.end() ? "" : twin->value;
    if (value == setting.value) continue;
    throw InputError(
        fmt::format("the reports are of different campaigns: they differ in {}, '{}' in shard {} "
                    "and '{}' in shard {}",
                    setting.name, setting.value, one.shard.index, value, other.shard.index));
  }
}

}  // namespace

Report merge(const std::vector<Report>& shards) {
  if (shards.empty()) throw InputError("there is no report to merge");
  std::map<std::uint32_t, const Report*> in_order;
  for (const Report& shard : shards) {
    if (campaign_of(shard) != campaign_of(shards.front())) {
      throw InputError(fmt::format("the reports are of different campaigns: {}, and {}",
                                   campaign_of(shards.front()), campaign_of(shard)));
    }
    require_same_settings(shards.front(), shard);
    require_same_settings(shard, shards.front());
    if (!in_order.emplace(shard.shard.index, &shard).second) {
      throw InputError(
          fmt::format("shard {}/{} is given twice", shard.shard.index, shard.shard.count));
    }
  }

  std::vector<const Report*> parts;
  parts.reserve(in_order.size());
  for (const auto& [index, shard] : in_order) parts.push_back(shard);
  Report total = *parts.front();
  for (const Report* shard : std::span(parts).subspan(1)) add_shard(total, *shard);
  if (shards.size() < total.shard.count) {
    total.reason = fmt::format("{} of the {} shards are missing", total.shard.count - shards.size(),
                               total.shard.count);
    total.notes.push_back(total.reason + '.');
    total.stale_baseline.clear();
  }
  total.findings = regrouped(parts);
  total.sightings.clear();
  total.shard = {};
  decide_verdict(total);
  return total;
}

}  // namespace poolcheck::stress
