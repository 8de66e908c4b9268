#include "search/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "files/names.hpp"
#include "findings/cause.hpp"

namespace poolcheck::stress {

std::string_view name(Verdict verdict) { return word(verdict); }
std::string_view name(Engine engine) { return word(engine); }
std::optional<Engine> engine_named(std::string_view name) { return from_word<Engine>(name); }

std::string short_location(const Frame& frame) {
  const std::string file = frame.file.substr(frame.file.rfind('/') + 1);
  return frame.line == 0 ? file : fmt::format("{}:{}", file, frame.line);
}

std::vector<std::string> not_exercised(const Report& report) {
  std::vector<std::string> names;
  for (const Count& invariant : report.coverage.invariants) {
    if (invariant.schedules == 0) names.push_back(invariant.name);
  }
  return names;
}

std::vector<std::string> broad_entries(const Report& report) {
  std::set<std::string> entries;
  for (const Finding& finding : report.findings) {
    if (is_former_id(finding.known_as)) {
      entries.insert(finding.known_as);
    }
  }
  return {entries.begin(), entries.end()};
}

void decide_verdict(Report& report) {
  std::ranges::stable_sort(report.findings, {}, &Finding::first_schedule);
  if (!std::ranges::all_of(report.findings, &Finding::known)) {
    report.verdict = Verdict::violated;
    report.reason.clear();
    return;
  }
  // One shard need not exercise everything: the merged report must.
  if (report.reason.empty() && report.shard.count == 1) {
    std::vector<std::string> missed = report.required;
    for (const Count& invariant : report.coverage.invariants) {
      if (invariant.schedules > 0) std::erase(missed, invariant.name);
    }
    const std::vector<std::string> idle = not_exercised(report);
    if (!missed.empty()) {
      report.reason = fmt::format("{}: {}", kRequiredButMissed, fmt::join(missed, ", "));
    } else if (!idle.empty() && idle.size() == report.coverage.invariants.size()) {
      report.reason = fmt::format("no chosen invariant was exercised: {}", fmt::join(idle, ", "));
    }
  }
  report.verdict = report.reason.empty() ? Verdict::held : Verdict::inconclusive;
}

}  // namespace poolcheck::stress
