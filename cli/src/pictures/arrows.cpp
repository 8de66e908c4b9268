#include "pictures/arrows.hpp"

#include <map>

namespace poolcheck::cli {
namespace {

// Any row may be missing, for a long schedule keeps only its last steps.
template <typename Key>
class RowsBy {
 public:
  void set(const Key& key, RowIndex row) { rows_[key] = row; }

  std::optional<RowIndex> operator[](const Key& key) const {
    const auto found = rows_.find(key);
    return found != rows_.end() ? std::optional(found->second) : std::nullopt;
  }

 private:
  std::map<Key, RowIndex> rows_;
};

class RowConnector {
 public:
  RowConnector(Timeline& timeline, const stress::Finding& finding)
      : timeline_(timeline), finding_(finding) {}

  void connect() {
    std::vector<RowIndex> accesses;
    std::vector<RowIndex> stuck;
    for (RowIndex index = 0; index < timeline_.rows.size(); ++index) {
      const Row& row = timeline_.rows[index];
      if (row.step != nullptr) connect_step(*row.step, index);
      if (row.kind == RowKind::access) accesses.push_back(index);
      if (row.kind == RowKind::stuck) stuck.push_back(index);
      latest_.set(row.thread, index);
    }
    if (accesses.size() == 2) {
      add_arrow(ArrowKind::conflict, accesses[0], accesses[1]);
      explain(accesses[1], accesses[0], "The earlier access");
      explain(accesses[0], accesses[1], "The later access");
    }
    for (std::size_t index = 0; index < stuck.size(); ++index) {
      connect_wait(finding_.waits[index], stuck[index]);
    }
  }

 private:
  void connect_step(const stress::Step& step, RowIndex row) {
    const std::optional<RowIndex> cause = step.cause != 0 ? numbered_[step.cause] : std::nullopt;
    const bool succeeded = step.result == "ok";
    if (step.operation == "wake") {
      add_arrow(ArrowKind::wakes, cause, row);
      explain(row, cause, "Woken by");
      explain(cause, row, "It wakes");
    } else if (step.result == "stale") {
      add_arrow(ArrowKind::read, cause, row);
      add_arrow(ArrowKind::missed, newest_store_[step.object], row);
      explain(row, newest_store_[step.object], "The store that it missed");
      explain(newest_store_[step.object], row, "The load that missed it");
    } else if (step.operation == "load") {
      explain(row, cause, "The store that it read");
    } else if (succeeded && (step.operation == "store" || step.operation == "update")) {
      newest_store_.set(step.object, row);
    } else if (step.operation == "spawn" && step.other) {
      creation_.set(*step.other, row);
    } else if (step.operation == "start") {
      add_arrow(ArrowKind::lifetime, creation_[step.thread], row);
      explain(row, creation_[step.thread], "Started by");
    } else if (succeeded && step.operation == "join" && step.other) {
      add_arrow(ArrowKind::lifetime, latest_[*step.other], row);
    }
    numbered_.set(step.number, row);
    latest_step_.set(step.thread, row);
  }

  void connect_wait(const stress::Wait& wait, RowIndex row) {
    if (const auto notify = wait.early_notify != 0 ? numbered_[wait.early_notify] : std::nullopt) {
      add_arrow(ArrowKind::missed, notify, latest_step_[wait.thread]);
      explain(row, notify, "The notify that came too early");
      explain(notify, row, "The wait that began too late");
      explain(latest_step_[wait.thread], notify, "The notify that came too early");
    }
    if (wait.awaited) {
      add_arrow(ArrowKind::awaits, row, latest_[*wait.awaited]);
      explain(row, latest_[*wait.awaited], "The thread that it waits for");
    }
  }

  void add_arrow(ArrowKind kind, std::optional<RowIndex> from, std::optional<RowIndex> to) {
    if (from && to && from != to) timeline_.arrows.push_back({kind, *from, *to});
  }

  // The first explanation stays.
  void explain(std::optional<RowIndex> row, std::optional<RowIndex> by, std::string_view caption) {
    if (!row || !by || row == by || timeline_.rows[*row].counterpart) return;
    timeline_.rows[*row].counterpart = Counterpart{*by, caption};
  }

  Timeline& timeline_;
  const stress::Finding& finding_;
  RowsBy<std::uint32_t> numbered_;
  RowsBy<std::string> newest_store_;
  RowsBy<stress::ThreadIndex> creation_;
  RowsBy<stress::ThreadIndex> latest_;
  RowsBy<stress::ThreadIndex> latest_step_;
};

}  // namespace

void connect_rows(Timeline& timeline, const stress::Finding& finding) {
  RowConnector(timeline, finding).connect();
}

}  // namespace poolcheck::cli
