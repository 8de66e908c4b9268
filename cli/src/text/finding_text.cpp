#include <algorithm>
#include <filesystem>
#include <fstream>

#include "poolcheck/cli/story.hpp"
#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"
#include "text/layout.hpp"

namespace poolcheck::cli {
namespace {

constexpr std::size_t kMaxFramesShown = 6;
constexpr std::size_t kMaxWaitsShown = 12;
constexpr std::size_t kMaxOutputLinesShown = 40;
constexpr std::size_t kMaxSourceBytesShown = 160;

std::string section(const std::string& title, const std::string& remark, const TextStyle& style) {
  return "\n  " + painted(title, Tone::strong, style) +
         (remark.empty() ? "" : " (" + printable(remark) + ")") + "\n";
}

// In the form that editors follow.
std::string clickable(const stress::Frame& frame) {
  if (frame.line == 0) return printable(stress::short_location(frame));
  return printable(nearby_path(frame.file)) + ":" + std::to_string(frame.line);
}

std::string source_excerpt(const stress::Frame& frame) {
  std::error_code ignored;
  if (frame.line == 0 || !std::filesystem::is_regular_file(frame.file, ignored)) return "";
  std::ifstream file(frame.file);
  std::string line;
  for (std::uint32_t number = 1; number <= frame.line; ++number) {
    if (!std::getline(file, line)) return "";
  }
  return right_aligned(std::to_string(frame.line), 7) + " | " +
         printable_lines(line.substr(0, kMaxSourceBytesShown)) + "\n";
}

std::string headline(const stress::Finding& finding, const TextStyle& style) {
  const std::string place = finding.location ? clickable(*finding.location) + ": " : "";
  return painted(place, Tone::strong, style) +
         (finding.known ? painted("known: ", Tone::notable, style)
                        : painted("error: ", Tone::bad, style)) +
         painted(printable(finding.sentence), Tone::strong, style) + " [" +
         printable(finding.invariant) + "]\n" +
         (finding.location ? source_excerpt(*finding.location) : "");
}

std::string scenario_text(const stress::Finding& finding, const TextStyle& style) {
  if (finding.scenario.empty()) return "";
  std::string remark = counted(finding.operations, "operation");
  if (!finding.variant.empty()) remark += " on " + finding.variant;
  if (!finding.faults.empty()) remark += "; faults: " + join(finding.faults, ", ");
  std::string text = section("Scenario", remark, style);
  for (const std::string& line : finding.scenario) text += "    " + printable(line) + "\n";
  return text;
}

std::string stack_text(const stress::CallStack& stack) {
  std::string text;
  for (std::size_t depth = 0; depth < std::min(stack.size(), kMaxFramesShown); ++depth) {
    const stress::Frame& frame = stack[depth];
    text += (depth == 0 ? "      at " : "      by ") + clickable(frame);
    text += frame.function.empty() ? "\n" : " in " + printable(frame.function) + "\n";
  }
  return text;
}

std::string early_notify_text(const stress::Finding& finding, const stress::Wait& wait) {
  const auto is_it = [&](const stress::Step& step) { return step.number == wait.early_notify; };
  const auto notify = std::find_if(finding.steps.begin(), finding.steps.end(), is_it);
  if (notify == finding.steps.end()) return "";
  return "      the notify came too early: " + thread_name(finding, notify->thread) +
         " sent it at step " + std::to_string(notify->number) +
         (notify->stack.empty() ? "" : " (" + clickable(notify->stack.front()) + ")") +
         ", before this wait began\n";
}

std::string waits_text(const stress::Finding& finding, const TextStyle& style) {
  if (finding.waits.empty()) return "";
  // Threads that wait for the same thing in the same place are listed once.
  struct Group {
    const stress::Wait* first;
    std::string details;
    std::size_t others;
  };
  std::vector<Group> groups;
  for (const stress::Wait& wait : finding.waits) {
    const std::string details = stack_text(wait.stack) + early_notify_text(finding, wait);
    const auto same = std::find_if(groups.begin(), groups.end(), [&](const Group& group) {
      return group.first->text == wait.text && group.details == details;
    });
    if (same == groups.end()) {
      groups.push_back({&wait, details, 0});
    } else {
      ++same->others;
    }
  }
  std::string text = section("Who waits for what", "", style);
  for (std::size_t index = 0; index < std::min(groups.size(), kMaxWaitsShown); ++index) {
    const auto& [wait, details, others] = groups[index];
    text += "    " + thread_name(finding, wait->thread) + " " + printable(wait->text);
    text += others == 0 ? "\n" : " (and likewise " + counted(others, "other thread") + ")\n";
    text += details;
  }
  if (groups.size() > kMaxWaitsShown) {
    text += "    and " + counted(groups.size() - kMaxWaitsShown, "more wait") + "\n";
  }
  return text;
}

std::string accesses_text(const stress::Finding& finding, const TextStyle& style) {
  std::string text;
  for (const auto* side : {&finding.earlier, &finding.culprit}) {
    if (!*side) continue;
    const stress::Access& access = **side;
    text += "    " + thread_name(finding, access.thread) + " " + printable(access.text) + "\n" +
            stack_text(access.stack);
  }
  if (text.empty()) return "";
  return section(finding.earlier ? "The two accesses" : "Where it ends", "", style) + text;
}

// The bar keeps the program's words apart from ours, and from a CI runner's commands.
std::string quoted_text(const std::string& title, const std::string& words,
                        const TextStyle& style) {
  const std::vector<std::string> lines = split_lines(printable_lines(words));
  if (lines.empty()) return "";
  const std::size_t shown = std::min(lines.size(), std::max(kMaxOutputLinesShown, style.max_rows));
  const std::string remark = "last " + grouped(shown) + " of " + counted(lines.size(), "line");
  std::string text = section(title, shown < lines.size() ? remark : "", style);
  for (std::size_t index = lines.size() - shown; index < lines.size(); ++index) {
    text += "    | " + lines[index] + "\n";
  }
  return text;
}

std::string footer(const stress::Finding& finding, const TextStyle& style) {
  std::string text = "\n";
  if (!finding.excused_by.empty()) {
    text += wrapped(
        "  note: ",
        "If the pool is meant to do this, say so in the adapter's contract: " + finding.excused_by,
        style);
  }
  std::string origin = finding.id + ", by the " + std::string(name(finding.engine)) + " engine";
  if (finding.first_schedule != 0) origin += " in schedule " + grouped(finding.first_schedule);
  if (finding.scenario.empty() && !finding.faults.empty()) {
    origin += "; faults: " + join(finding.faults, ", ");
  }
  if (!finding.replays_exactly) origin += ". Its threads ran freely, so a replay may not fail";
  text += wrapped("  Found:  ", origin, style);
  if (finding.replay.empty()) return text;
  return text + "  Replay: " +
         painted(style.command + " replay " + shell_word(nearby_path(finding.replay)), Tone::strong,
                 style) +
         "\n";
}

}  // namespace

std::string finding_text(const stress::Finding& finding, const TextStyle& style) {
  if (finding.known) return headline(finding, style) + footer(finding, style).substr(1) + "\n";
  return headline(finding, style) + scenario_text(finding, style) +
         interleaving_text(finding, style) + waits_text(finding, style) +
         accesses_text(finding, style) + quoted_text("Output", finding.output, style) +
         quoted_text("ThreadSanitizer", finding.sanitizer_report, style) + footer(finding, style) +
         "\n";
}

}  // namespace poolcheck::cli
