// A finding as a picture: rows in time, a lane for each thread, and what stretches between rows.
// The HTML page and the Perfetto trace both draw this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

// An index into Timeline::rows.
using RowIndex = std::size_t;

enum class RowKind : std::uint8_t {
  step,
  event,       // Seen by the harness.
  access,      // One side of a race or of a use after free; or a crash.
  preemption,  // In the lane of the thread that was stopped.
  stuck,       // What a thread was waiting for when the schedule hung.
};

enum class Mark : std::uint8_t {
  none,
  preemption,
  critical,  // The last preemption before the bug shows.
  fault,
  stale,     // A load that missed the newest store.
  evidence,  // The bug shows here.
};

// Another row that explains this one.
struct Counterpart {
  RowIndex row = 0;
  std::string_view caption;  // "The store that it missed"
};

struct Row {
  RowKind kind = RowKind::step;
  Mark mark = Mark::none;
  stress::ThreadIndex thread = 0;
  std::string text;                          // Printable.
  const stress::CallStack* stack = nullptr;  // Null, or not empty. Points into the finding.
  const stress::Step* step = nullptr;        // Set if and only if `kind` is `step`.
  std::optional<Counterpart> counterpart = std::nullopt;
};

enum class SpanKind : std::uint8_t { holds, waits, preempted };

// A hold covers the rows from `begin` up to, but not including, `end`. So do the other kinds, but
// their thread has no row of its own there.
struct Span {
  SpanKind kind = SpanKind::holds;
  stress::ThreadIndex thread = 0;
  RowIndex begin = 0;
  RowIndex end = 0;
  std::string text;    // Printable: "holds mutex 1", "waiting on condition 2".
  std::string object;  // The lock, for a hold.
};

enum class ArrowKind : std::uint8_t {
  wakes,     // From a notify to its waiter.
  lifetime,  // From a creation to the thread's start, and from its end to the join.
  read,      // From an old store to the stale load that read it.
  missed,    // From a notify or a store to the wait or load that did not see it.
  conflict,  // From the earlier access to the culprit.
  awaits,    // From a stuck thread to the one that it waits for.
};

struct Arrow {
  ArrowKind kind = ArrowKind::wakes;
  RowIndex from = 0;
  RowIndex to = 0;
};

struct Timeline {
  std::vector<std::string> lanes;  // Printable names, one for every thread index in use.
  std::vector<Row> rows;
  std::vector<Span> spans;  // Never empty ones.
  std::vector<Arrow> arrows;
  RowIndex focus = 0;  // Where a reader should look first.
};

// The result points into the finding.
Timeline timeline_of(const stress::Finding& finding);

std::string_view name(RowKind kind);
std::string_view name(Mark mark);
std::string_view name(SpanKind kind);
std::string_view name(ArrowKind kind);

}  // namespace poolcheck::cli
