// The Trace Event Format, which Perfetto opens: a process for each finding, and a track for each
// of its threads. The time axis shows order only, since virtual time mostly stands still.
#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <tuple>

#include "formats/formats.hpp"
#include "pictures/timeline.hpp"
#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

using TraceEvent = nlohmann::json;

constexpr std::size_t kRowMicroseconds = 1000;
// Keeps a row's slice strictly inside the spans around it, so that arrows bind to the row.
constexpr std::size_t kInsetMicroseconds = 50;

// Slices on one track must nest, but locks may be released in any order. So a span that outlasts
// the one around it is cut there, and goes on as another. Outer spans come first.
std::vector<Span> nested(const std::vector<Span>& spans) {
  const auto outer_first = [](const Span& left, const Span& right) {
    return std::tie(left.thread, left.begin, right.end, left.kind) <
           std::tie(right.thread, right.begin, left.end, right.kind);
  };
  std::multiset<Span, decltype(outer_first)> pending(spans.begin(), spans.end(), outer_first);
  std::vector<Span> result;
  std::vector<Span> around;
  while (!pending.empty()) {
    Span span = std::move(pending.extract(pending.begin()).value());
    std::erase_if(around, [&](const Span& outer) {
      return outer.thread != span.thread || outer.end <= span.begin;
    });
    if (!around.empty() && around.back().end < span.end) {
      Span rest = span;
      rest.begin = span.end = around.back().end;
      pending.insert(std::move(rest));
    }
    around.push_back(span);
    result.push_back(std::move(span));
  }
  return result;
}

std::string slice_name(const Row& row) {
  switch (row.mark) {
    case Mark::critical: return "CRITICAL: " + row.text;
    case Mark::fault: return "FAULT: " + row.text;
    case Mark::stale: return "STALE: " + row.text;
    case Mark::evidence: return "BUG: " + row.text;
    default: return row.text;
  }
}

TraceEvent slice_arguments(const Row& row) {
  TraceEvent arguments = TraceEvent::object();
  if (row.step != nullptr) {
    arguments["step"] = row.step->number;
    arguments["virtual_nanoseconds"] = row.step->nanoseconds;
  }
  if (row.stack == nullptr) return arguments;
  for (const stress::Frame& frame : *row.stack) {
    arguments["stack"].push_back(printable(stress::short_location(frame) + " " + frame.function));
  }
  return arguments;
}

class TraceWriter {
 public:
  // Gives a report without findings something to show too.
  void add_summary(const stress::Report& report) {
    begin_process(printable(report.subject), {"verdict"});
    add_slice(0, std::string(name(report.verdict)), "verdict", 0, kRowMicroseconds,
              {{"summary", summary_text(report)}});
  }

  void add_finding(const stress::Finding& finding) {
    const Timeline timeline = timeline_of(finding);
    begin_process(printable(finding.id + ": " + finding.sentence), timeline.lanes);
    for (const Span& span : nested(timeline.spans)) {
      add_slice(span.thread, span.text, name(span.kind), span.begin * kRowMicroseconds,
                (span.end - span.begin) * kRowMicroseconds, TraceEvent::object());
    }
    for (RowIndex index = 0; index < timeline.rows.size(); ++index) {
      const Row& row = timeline.rows[index];
      add_slice(row.thread, slice_name(row), name(row.kind),
                index * kRowMicroseconds + kInsetMicroseconds,
                kRowMicroseconds - 2 * kInsetMicroseconds, slice_arguments(row));
    }
    for (const Arrow& arrow : timeline.arrows) {
      if (arrow.from < arrow.to) add_flow(arrow, timeline);  // A flow cannot go back in time.
    }
  }

  std::string finish() const { return "{\"traceEvents\":[\n" + join(events_, ",\n") + "\n]}\n"; }

 private:
  // Processes and threads are numbered together, as on Linux: Perfetto knows a thread by its id.
  void begin_process(const std::string& title, const std::vector<std::string>& lanes) {
    process_ = next_id_;
    next_id_ += 1 + lanes.size();
    add("M", "process_name", {{"args", {{"name", title}}}});
    for (stress::ThreadIndex thread = 0; thread < lanes.size(); ++thread) {
      add("M", "thread_name", {{"tid", track(thread)}, {"args", {{"name", lanes[thread]}}}});
    }
  }

  void add_slice(stress::ThreadIndex thread, const std::string& title, std::string_view category,
                 std::size_t begin, std::size_t duration, TraceEvent arguments) {
    TraceEvent event;
    event["tid"] = track(thread);
    event["cat"] = category;
    event["ts"] = begin;
    event["dur"] = duration;
    event["args"] = std::move(arguments);
    add("X", title, std::move(event));
  }

  void add_flow(const Arrow& arrow, const Timeline& timeline) {
    ++flows_;
    for (const RowIndex row : {arrow.from, arrow.to}) {
      // "bp" binds the arrow's end to the slice around it, and not to the next one.
      add(row == arrow.from ? "s" : "f", name(arrow.kind),
          {{"tid", track(timeline.rows[row].thread)},
           {"cat", "arrow"},
           {"id", flows_},
           {"bp", "e"},
           {"ts", row * kRowMicroseconds + kRowMicroseconds / 2}});
    }
  }

  void add(std::string_view phase, std::string_view title, TraceEvent event) {
    event["ph"] = phase;
    event["name"] = title;
    event["pid"] = process_;
    events_.push_back(event.dump());
  }

  std::size_t track(stress::ThreadIndex thread) const { return process_ + 1 + thread; }

  std::vector<std::string> events_;
  std::size_t process_ = 0;
  std::size_t next_id_ = 1;
  std::size_t flows_ = 0;
};

}  // namespace

std::string to_perfetto(const stress::Report& report) {
  TraceWriter writer;
  writer.add_summary(report);
  for (const stress::Finding& finding : report.findings) writer.add_finding(finding);
  return writer.finish();
}

}  // namespace poolcheck::cli
