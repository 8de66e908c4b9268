#include "pictures/timeline.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "pictures/arrows.hpp"
#include "pictures/spans.hpp"
#include "poolcheck/cli/story.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

const stress::CallStack* unless_empty(const stress::CallStack* stack) {
  return stack != nullptr && !stack->empty() ? stack : nullptr;
}

Mark mark_of(const Moment& moment, const stress::Step* step) {
  if (moment.emphasis == Emphasis::evidence) return Mark::evidence;
  if (step != nullptr && step->result == "stale") return Mark::stale;
  return moment.emphasis == Emphasis::fault ? Mark::fault : Mark::none;
}

std::vector<Row> rows_of(const stress::Finding& finding) {
  std::map<const stress::CallStack*, const stress::Step*> step_with;
  for (const stress::Step& step : finding.steps) step_with[&step.stack] = &step;

  std::vector<Row> rows;
  const stress::Step* previous = nullptr;
  for (const Moment& moment : all_moments(finding)) {
    const stress::Step* step = step_with[moment.stack];
    const bool is_a_side = moment.stack != nullptr && moment.emphasis == Emphasis::evidence;
    RowKind kind = is_a_side ? RowKind::access : RowKind::event;
    if (step != nullptr) {
      if (step->preempts && previous != nullptr && previous->thread != step->thread) {
        rows.push_back({RowKind::preemption, Mark::preemption, previous->thread, "preempted"});
      }
      kind = RowKind::step;
      previous = step;
    }
    rows.push_back({kind, mark_of(moment, step), moment.thread, printable(moment.text),
                    unless_empty(moment.stack), step});
  }
  for (const stress::Wait& wait : finding.waits) {
    // A thread that waits in the harness is only held up by the bug.
    const Mark mark = wait.stack.empty() ? Mark::none : Mark::evidence;
    rows.push_back(
        {RowKind::stuck, mark, wait.thread, printable(wait.text), unless_empty(&wait.stack)});
  }
  return rows;
}

// A preempted thread stands just before whatever it does next.
void place_preemptions(Timeline& timeline) {
  std::vector<const Row*> next_of(timeline.lanes.size());
  for (RowIndex index = timeline.rows.size(); index-- > 0;) {
    Row& row = timeline.rows[index];
    const Row*& next = next_of[row.thread];
    if (row.kind == RowKind::preemption) {
      if (next == nullptr || next->stack == nullptr) continue;
      // What follows a comma is the step's outcome, which lies in the future.
      row.text += " before it " + next->text.substr(0, next->text.find(", "));
      row.stack = next->stack;
    } else if (row.kind != RowKind::event) {
      next = &row;
    }
  }
}

template <typename Test>
std::optional<RowIndex> last_row(const std::vector<Row>& rows, RowIndex end, Test test) {
  for (RowIndex index = end; index-- > 0;) {
    if (test(rows[index])) return index;
  }
  return std::nullopt;
}

RowIndex focus_of(const std::vector<Row>& rows, const stress::Finding& finding) {
  const auto is_at_fault = [&](const Row& row) {
    return finding.location && row.stack != nullptr &&
           row.stack->front().file == finding.location->file &&
           row.stack->front().line == finding.location->line;
  };
  // A stale load explains a crash or a hang better than the place where it ends.
  const auto interest = [&](const Row& row) {
    if (row.kind == RowKind::access && finding.earlier) return 6;
    if (row.mark == Mark::stale) return 5;
    if (row.mark != Mark::evidence) return row.mark == Mark::none ? 0 : 1;
    if (row.kind == RowKind::access) return 4;
    return is_at_fault(row) ? 3 : 2;
  };
  RowIndex focus = 0;
  for (RowIndex index = 0; index < rows.size(); ++index) {
    if (interest(rows[index]) >= interest(rows[focus])) focus = index;
  }
  return focus;
}

void mark_critical_preemption(std::vector<Row>& rows) {
  const auto shows_bug = [](const Row& row) { return row.mark == Mark::evidence; };
  const auto preempts = [](const Row& row) { return row.kind == RowKind::preemption; };
  const RowIndex end = last_row(rows, rows.size(), shows_bug).value_or(rows.size());
  if (const auto critical = last_row(rows, end, preempts)) rows[*critical].mark = Mark::critical;
}

template <typename Enum, typename... Names>
std::string_view nth_name(Enum value, Names... names) {
  return std::array<std::string_view, sizeof...(Names)>{names...}.at(static_cast<size_t>(value));
}

}  // namespace

Timeline timeline_of(const stress::Finding& finding) {
  Timeline timeline;
  timeline.rows = rows_of(finding);
  std::size_t lanes = finding.threads.size();
  for (const Row& row : timeline.rows) lanes = std::max(lanes, std::size_t{row.thread} + 1);
  for (stress::ThreadIndex thread = 0; thread < lanes; ++thread) {
    timeline.lanes.push_back(thread_name(finding, thread));
  }
  place_preemptions(timeline);
  mark_critical_preemption(timeline.rows);
  timeline.spans = spans_of(timeline);
  connect_rows(timeline, finding);
  timeline.focus = focus_of(timeline.rows, finding);
  return timeline;
}

std::string_view name(RowKind kind) {
  return nth_name(kind, "step", "event", "access", "preemption", "stuck");
}

std::string_view name(Mark mark) {
  return nth_name(mark, "none", "preemption", "critical", "fault", "stale", "evidence");
}

std::string_view name(SpanKind kind) { return nth_name(kind, "holds", "waits", "preempted"); }

std::string_view name(ArrowKind kind) {
  return nth_name(kind, "wakes", "lifetime", "read", "missed", "conflict", "awaits");
}

}  // namespace poolcheck::cli
