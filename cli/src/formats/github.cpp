// What GitHub Actions shows: annotations on lines, and a step summary in Markdown.
#include <algorithm>
#include <cctype>

#include "formats/formats.hpp"
#include "formats/repository.hpp"
#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

constexpr std::size_t kMaxAnnotations = 10;                       // GitHub drops a step's others.
constexpr std::size_t kMaxSummaryBytes = std::size_t{900} << 10;  // GitHub's limit is 1 MiB.

std::string command_escaped(const std::string& text, bool is_property) {
  std::string escaped;
  for (const char byte : printable_lines(text)) {
    switch (byte) {
      case '%': escaped += "%25"; break;
      case '\n': escaped += "%0A"; break;
      case ':': escaped += is_property ? "%3A" : ":"; break;
      case ',': escaped += is_property ? "%2C" : ","; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

std::string annotation(const stress::Finding& finding, const stress::Report& report) {
  std::string properties;
  const std::optional<stress::Frame> place = place_to_mark(finding, report);
  if (const auto file = place ? repository_path(place->file) : std::nullopt) {
    properties = "file=" + command_escaped(*file, true) + ",";
    if (place->line != 0) properties += "line=" + std::to_string(place->line) + ",";
  }
  std::vector<std::string> lines = finding.scenario;
  lines.insert(lines.begin(), finding.sentence);
  if (!finding.replay.empty()) {
    lines.push_back("Replay: poolcheck replay " + shell_word(nearby_path(finding.replay)));
  }
  return "::error " + properties + "title=" + command_escaped("poolcheck " + finding.id, true) +
         "::" + command_escaped(join(lines, "\n"), false) + "\n";
}

std::string markdown_escaped(const std::string& text) {
  std::string escaped;
  for (const char byte : printable(text)) {
    if (std::string_view("\\`*_[]<>&|~#!$@:").find(byte) != std::string_view::npos) escaped += '\\';
    escaped += byte;
  }
  return escaped;
}

// The fence is longer than any run of backticks inside, so the text cannot close it.
std::string fenced(const std::string& text) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char byte : text) {
    run = byte == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fence + "text\n" + text + fence + "\n\n";
}

}  // namespace

std::string to_annotations(const stress::Report& report) {
  if (report.verdict == stress::Verdict::inconclusive) {
    return "::error title=poolcheck is inconclusive::" + command_escaped(report.reason, false) +
           "\n";
  }
  std::string commands;
  std::size_t count = 0;
  for (const stress::Finding& finding : report.findings) {
    if (!finding.known && ++count <= kMaxAnnotations) commands += annotation(finding, report);
  }
  return commands;
}

std::string to_markdown(const stress::Report& report) {
  std::string page = "## poolcheck: " + markdown_escaped(report.subject) + ": " +
                     std::string(name(report.verdict)) + "\n\n" + fenced(summary_text(report));
  std::size_t left_out = 0;
  for (const stress::Finding& finding : report.findings) {
    const std::string part = "### " + markdown_escaped(finding.id) +
                             (finding.known ? " (known)" : "") + "\n\n" +
                             fenced(finding_text(finding));
    if (page.size() + part.size() > kMaxSummaryBytes) {
      ++left_out;
    } else {
      page += part;
    }
  }
  if (left_out != 0) page += "There is no room here for " + counted(left_out, "finding") + ".\n";
  return page;
}

}  // namespace poolcheck::cli
