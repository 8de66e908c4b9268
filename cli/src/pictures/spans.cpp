#include "pictures/spans.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

bool takes_lock(const stress::Step& step) {
  return step.result == "ok" && (step.operation == "lock" || step.operation == "try_lock" ||
                                 step.operation == "read_lock");
}

class SpanFinder {
 public:
  explicit SpanFinder(const Timeline& timeline)
      : timeline_(timeline), lanes_(timeline.lanes.size()) {}

  std::vector<Span> find() && {
    find_mutexes_of_waits();
    const RowIndex end = timeline_.rows.size();
    for (RowIndex index = 0; index < end; ++index) {
      const Row& row = timeline_.rows[index];
      explain_pause(row, index);
      if (row.step != nullptr) follow_locks(*row.step, index);
      lanes_[row.thread].latest = &row;
      lanes_[row.thread].paused_at = index + 1;
    }
    for (stress::ThreadIndex thread = 0; thread < lanes_.size(); ++thread) {
      for (const Hold& hold : lanes_[thread].holds) add_hold(thread, hold, end);
      explain_last_pause(thread, end);
    }
    return std::move(spans_);
  }

 private:
  struct Hold {
    std::string lock;
    RowIndex begin;
    bool shared;
  };
  struct Lane {
    const Row* latest = nullptr;
    RowIndex paused_at = 0;   // The row after `latest`.
    std::vector<Hold> holds;  // Oldest first.
  };

  // A wait on a condition variable names no mutex, but the lock that follows its wake does.
  void find_mutexes_of_waits() {
    std::vector<const stress::Step*> previous_of(lanes_.size());
    for (const Row& row : timeline_.rows) {
      if (row.step == nullptr) continue;
      const stress::Step* previous = std::exchange(previous_of[row.thread], row.step);
      if (previous != nullptr && previous->operation == "wake" && row.step->operation == "lock") {
        mutex_of_[previous->object] = row.step->object;
      }
    }
  }

  void follow_locks(const stress::Step& step, RowIndex index) {
    std::vector<Hold>& holds = lanes_[step.thread].holds;
    if (takes_lock(step)) {
      holds.push_back({step.object, index, step.operation == "read_lock"});
      seen_.insert({step.thread, step.object});
    } else if (step.operation == "unlock") {
      release(step.thread, step.object, index);
    } else if (step.operation == "wait" && step.object.starts_with("condition")) {
      if (const auto known = mutex_of_.find(step.object); known != mutex_of_.end()) {
        release(step.thread, known->second, index);
      } else if (!holds.empty()) {
        release(step.thread, std::string(holds.back().lock), index);
      }
    } else if (step.operation == "post") {
      freed_at_[step.object] = index;
    }
  }

  void release(stress::ThreadIndex thread, const std::string& lock, RowIndex index) {
    std::vector<Hold>& holds = lanes_[thread].holds;
    const auto hold = std::find_if(holds.rbegin(), holds.rend(),
                                   [&](const Hold& held) { return held.lock == lock; });
    if (hold != holds.rend()) {
      add_hold(thread, *hold, index + 1);
      holds.erase(std::next(hold).base());
    } else if (begins_midway() && seen_.insert({thread, lock}).second) {
      add_hold(thread, {lock, 0, false}, index + 1);
    }
    freed_at_[lock] = index;
  }

  bool begins_midway() const {
    const auto first = std::find_if(timeline_.rows.begin(), timeline_.rows.end(),
                                    [](const Row& row) { return row.step != nullptr; });
    return first->step->number > 1;
  }

  // Says why the row's thread did nothing since its previous row, where the steps tell.
  void explain_pause(const Row& row, RowIndex index) {
    const Lane& lane = lanes_[row.thread];
    if (was_preempted(lane)) return add_pause(SpanKind::preempted, row.thread, index, "preempted");
    const std::string text = row.kind == RowKind::stuck ? stuck_text(row)
                             : row.step != nullptr      ? wait_ended_by(*row.step)
                                                        : "";
    if (!text.empty()) add_pause(SpanKind::waits, row.thread, index, text);
  }

  void explain_last_pause(stress::ThreadIndex thread, RowIndex end) {
    const Lane& lane = lanes_[thread];
    if (was_preempted(lane)) {
      add_pause(SpanKind::preempted, thread, end, "preempted");
    } else if (const stress::Step* wait = unfinished_wait(lane)) {
      add_pause(SpanKind::waits, thread, end, "waiting on " + wait->object);
    }
  }

  static bool was_preempted(const Lane& lane) {
    return lane.latest != nullptr && lane.latest->kind == RowKind::preemption;
  }

  static const stress::Step* unfinished_wait(const Lane& lane) {
    const stress::Step* step = lane.latest != nullptr ? lane.latest->step : nullptr;
    return step != nullptr && step->operation == "wait" && step->result == "ok" ? step : nullptr;
  }

  std::string stuck_text(const Row& row) const {
    const stress::Step* wait = unfinished_wait(lanes_[row.thread]);
    if (wait != nullptr) return "waiting on " + wait->object;
    return row.text.starts_with("waits") ? "blocked" : "";  // Else it spins.
  }

  std::string wait_ended_by(const stress::Step& step) const {
    if (step.operation == "wake") return "waiting on " + step.object;
    if (step.operation == "sleep") return "asleep";
    if (step.operation == "join" && step.other && *step.other < lanes_.size()) {
      const bool was_over = lanes_[*step.other].paused_at <= lanes_[step.thread].paused_at;
      return was_over && step.result == "ok" ? "" : "waiting for " + timeline_.lanes[*step.other];
    }
    if (step.operation != "lock" && step.operation != "read_lock" && step.operation != "acquire") {
      return "";
    }
    const auto freed = freed_at_.find(step.object);
    const bool was_taken =
        freed != freed_at_.end() && freed->second >= lanes_[step.thread].paused_at;
    return was_taken || step.result == "timed_out" ? "waiting for " + step.object : "";
  }

  void add_pause(SpanKind kind, stress::ThreadIndex thread, RowIndex end, const std::string& text) {
    const RowIndex begin = lanes_[thread].paused_at;
    if (begin < end) spans_.push_back({kind, thread, begin, end, printable(text), ""});
  }

  void add_hold(stress::ThreadIndex thread, const Hold& hold, RowIndex end) {
    const std::string lock = printable(hold.lock);
    spans_.push_back({SpanKind::holds, thread, hold.begin, end,
                      (hold.shared ? "shares " : "holds ") + lock, lock});
  }

  const Timeline& timeline_;
  std::vector<Lane> lanes_;
  std::map<std::string, std::string> mutex_of_;  // By condition variable.
  std::map<std::string, RowIndex> freed_at_;     // The latest release of a lock or semaphore.
  std::set<std::pair<stress::ThreadIndex, std::string>> seen_;  // Who has used which lock.
  std::vector<Span> spans_;
};

}  // namespace

std::vector<Span> spans_of(const Timeline& timeline) { return SpanFinder(timeline).find(); }

}  // namespace poolcheck::cli
