#include <algorithm>

#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"
#include "text/layout.hpp"

namespace poolcheck::cli {
namespace {

std::string summary_row(std::string_view label, const std::string& text, const TextStyle& style) {
  return text.empty() ? "" : wrapped("  " + padded(std::string(label), 18), text, style);
}

std::string engine_text(const stress::EngineCoverage& engine) {
  if (engine.schedules == 0 && !engine.gave_up.empty()) return "did not run: " + engine.gave_up;
  std::string text = counted(engine.schedules, "schedule");
  if (engine.scenarios != 0) text += " of " + counted(engine.scenarios, "scenario");
  text += " in " + decimal(engine.seconds, 1) + " s";
  return engine.gave_up.empty() ? text : text + "; " + engine.gave_up;
}

std::string faults_text(const std::vector<stress::Count>& faults) {
  std::vector<std::string> entries;
  entries.reserve(faults.size());
  for (const stress::Count& fault : faults) {
    entries.push_back(fault.name + " (" + grouped(fault.schedules) + ")");
  }
  return entries.empty() ? "none" : join(entries, ", ");
}

std::string invariant_rows(const stress::Report& report, const TextStyle& style) {
  std::vector<std::string> held;
  std::vector<std::string> violated;
  for (const stress::Finding& finding : report.findings) {
    if (std::count(violated.begin(), violated.end(), finding.invariant) == 0) {
      violated.push_back(finding.invariant);
    }
  }
  for (const stress::Count& invariant : report.coverage.invariants) {
    const bool broken = std::count(violated.begin(), violated.end(), invariant.name) != 0;
    if (invariant.schedules != 0 && !broken) held.push_back(invariant.name);
  }
  // A finding ends its schedule, and may end the search, so only a pass vouches for the others.
  const bool passed = report.verdict == stress::Verdict::held;
  return summary_row("violated", join(violated, ", "), style) +
         summary_row(passed ? "held" : "not seen to fail", join(held, ", "), style) +
         summary_row("not exercised", join(not_exercised(report), ", "), style);
}

std::string verdict_line(const stress::Report& report, const TextStyle& style) {
  std::uint64_t schedules = 0;
  for (const auto& engine : report.coverage.engines) schedules += engine.schedules;
  const auto known = static_cast<std::size_t>(
      std::count_if(report.findings.begin(), report.findings.end(),
                    [](const stress::Finding& finding) { return finding.known; }));
  const std::size_t fresh = report.findings.size() - known;
  const std::string noun = known != 0 ? "new finding" : "finding";

  std::string text =
      (fresh == 0 ? "no " + noun : counted(fresh, noun)) + " in " + counted(schedules, "schedule");
  if (known != 0) text += "; " + grouped(known) + " known";
  if (report.interrupted) text += " (interrupted)";
  Tone tone = report.verdict == stress::Verdict::held ? Tone::good : Tone::bad;
  if (report.verdict == stress::Verdict::inconclusive) {
    tone = Tone::notable;
    text = printable(report.reason);
  }
  return painted(std::string(name(report.verdict)) + ":", tone, style) + " " + text + "\n";
}

}  // namespace

std::string summary_text(const stress::Report& report, const TextStyle& style) {
  const stress::Coverage& coverage = report.coverage;
  std::string text = painted(printable(report.subject), Tone::strong, style) + ", seed " +
                     std::to_string(report.seed);
  if (report.shard.count > 1) {
    text += ", shard " + grouped(report.shard.index) + " of " + grouped(report.shard.count);
  }
  text += "\n";
  for (const stress::EngineCoverage& engine : coverage.engines) {
    text += summary_row(name(engine.engine), engine_text(engine), style);
  }
  text += summary_row("faults", faults_text(coverage.faults), style) +
          summary_row("memory model", coverage.memory_model, style) +
          summary_row("not instrumented", join(coverage.uninstrumented, ", "), style) +
          invariant_rows(report, style);
  if (!report.stale_baseline.empty()) {
    text += wrapped("note: ",
                    "These baseline entries are stale, for they were not found: " +
                        join(report.stale_baseline, ", "),
                    style);
  }
  if (const std::vector<std::string> broad = broad_entries(report); !broad.empty()) {
    text += wrapped("note: ",
                    "These baseline entries are from poolcheck 0.1, and excuse any bug with their "
                    "symptom: " +
                        join(broad, ", ") +
                        ". To narrow them to the bugs found here, run this search with "
                        "--write-baseline and a new file.",
                    style);
  }
  for (const std::string& note : report.notes) text += wrapped("note: ", note, style);
  return text + verdict_line(report, style);
}

std::string report_text(const stress::Report& report, const TextStyle& style) {
  std::string text;
  for (const stress::Finding& finding : report.findings) text += finding_text(finding, style);
  return text + summary_text(report, style);
}

}  // namespace poolcheck::cli
