#include "formats/matrix.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "builder/tool.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {
namespace {

// The user's text stays text, in a table too.
std::string matrix_literal(const std::string& text) {
  std::string literal;
  for (const char character : printable(text)) {
    if (std::string_view("\\`*[]<>|&~").find(character) != std::string_view::npos) literal += '\\';
    literal += character;
  }
  return literal;
}

std::string matrix_cell(const SurveyedPool& pool, const std::string& invariant) {
  if (!pool.report) return "";
  const stress::Report& report = *pool.report;
  const auto breaks = [&](const stress::Finding& finding) {
    return finding.invariant == invariant;
  };
  if (std::any_of(report.findings.begin(), report.findings.end(), breaks)) return "FAIL";
  for (const stress::Count& count : report.coverage.invariants) {
    if (count.name != invariant || count.schedules == 0) continue;
    return report.verdict == stress::Verdict::inconclusive ? "?" : "ok";
  }
  return "-";
}

// The most exact one that could judge the pool.
std::string judging_engine(const stress::Report& report) {
  for (const stress::EngineCoverage& engine : report.coverage.engines) {
    if (engine.schedules != 0 && engine.gave_up.empty()) return std::string(name(engine.engine));
  }
  return "none";
}

std::string lined_up(std::vector<Words> rows) {
  std::vector<std::size_t> widths(rows.front().size(), 3);
  for (const Words& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  Words rule;
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  rows.insert(rows.begin() + 1, rule);
  std::string text;
  for (Words& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      row[column] = padded(row[column], widths[column]);
    text += "| " + join(row, " | ") + " |\n";
  }
  return text;
}

std::string matrix_remarks(const SurveyedPool& pool) {
  const std::string lead = "- " + matrix_literal(pool.name) + ": ";
  if (!pool.report) return lead + "not checked: " + matrix_literal(pool.failure) + "\n";
  std::string text;
  for (const stress::Finding& finding : pool.report->findings) {
    text += lead + finding.id +
            (finding.location ? " at " + matrix_literal(short_location(*finding.location)) : "") +
            (finding.faults.empty() ? "" : ", with " + join(finding.faults, " and ")) + ": " +
            matrix_literal(finding.sentence) + "\n";
  }
  if (!pool.report->reason.empty())
    text += lead + "inconclusive: " + matrix_literal(pool.report->reason) + "\n";
  return text;
}

}  // namespace

std::string matrix_text(const std::vector<SurveyedPool>& pools) {
  Words invariants;
  std::vector<Words> verdicts = {{"Pool", "Verdict", "Engine", "Schedules", "Findings"}};
  std::vector<Words> matrix = {{"Invariant"}};
  std::string remarks;
  for (const SurveyedPool& pool : pools) {
    matrix.front().push_back(matrix_literal(pool.name));
    remarks += matrix_remarks(pool);
    if (!pool.report) {
      verdicts.push_back({matrix_literal(pool.name), "not checked", "", "", ""});
      continue;
    }
    std::uint64_t schedules = 0;
    for (const stress::EngineCoverage& engine : pool.report->coverage.engines)
      schedules += engine.schedules;
    verdicts.push_back({matrix_literal(pool.name), std::string(name(pool.report->verdict)),
                        judging_engine(*pool.report), grouped(schedules),
                        grouped(pool.report->findings.size())});
    for (const stress::Count& count : pool.report->coverage.invariants) {
      if (std::count(invariants.begin(), invariants.end(), count.name) == 0)
        invariants.push_back(count.name);
    }
  }
  for (const std::string& invariant : invariants) {
    Words& row = matrix.emplace_back(1, invariant);
    for (const SurveyedPool& pool : pools) row.push_back(matrix_cell(pool, invariant));
  }
  return lined_up(matrix) + "\nok: held. FAIL: violated. -: not exercised. ?: inconclusive.\n\n" +
         lined_up(verdicts) + (remarks.empty() ? "" : "\n" + remarks);
}

std::string matrix_json(const std::vector<SurveyedPool>& pools) {
  nlohmann::json entries = nlohmann::json::array();
  for (const SurveyedPool& pool : pools) {
    nlohmann::json& entry = entries.emplace_back();
    entry["name"] = pool.name;
    if (pool.report) {
      entry["report"] = nlohmann::json::parse(stress::to_json(*pool.report));
    } else {
      entry["failure"] = pool.failure;
    }
  }
  const nlohmann::json survey = {{"format", 1}, {"pools", entries}};
  return survey.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

}  // namespace poolcheck::cli
