#include "commands/baseline.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {

std::vector<stress::Finding> baseline_entries(const std::filesystem::path& file) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || file_size(file, ignored) == 0) return {};
  const std::vector<std::string> ids = stress::read_baseline(file);
  // The function is only a remark for the reader, so it may be absent or anything.
  const auto document = nlohmann::json::parse(stress::read_file(file), nullptr, false);
  std::vector<stress::Finding> entries(ids.size());
  for (std::size_t index = 0; index < ids.size(); ++index) {
    entries[index].id = ids[index];
    const nlohmann::json::json_pointer remark("/known/" + std::to_string(index) + "/function");
    if (document.contains(remark) && document.at(remark).is_string()) {
      entries[index].location.emplace().function = document.at(remark).get<std::string>();
    }
  }
  return entries;
}

bool can_retire_entries(const stress::Options& options) {
  return options.deterministic && options.shard.count == 1 && !options.engine && !options.faults &&
         options.memory_checks && options.weak_memory && !options.exhaustive_bound &&
         options.strategy == stress::Options{}.strategy && options.variants.empty() &&
         options.scenarios.empty();
}

std::string updated_baseline(const std::filesystem::path& file, stress::Report report,
                             const std::vector<std::string>& retired) {
  std::vector<stress::Finding> entries = baseline_entries(file);
  std::erase_if(entries, [&](const stress::Finding& entry) {
    return std::find(retired.begin(), retired.end(), entry.id) != retired.end();
  });
  // Of two with one id, the later is written.
  report.findings.insert(report.findings.begin(), entries.begin(), entries.end());
  return stress::to_baseline(report);
}

}  // namespace poolcheck::cli
