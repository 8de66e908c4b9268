#include "search/explorer.hpp"

#include <algorithm>
#include <deque>

namespace poolcheck::stress {
namespace {

using State = WorkerProcess::State;

// Long enough to make the hand-over cheap, short enough that little is lost to a failure.
constexpr Seconds kBatchTime(0.04);
// How long a failure waits for the units before it, when their order does not matter.
constexpr Seconds kLongestWaitInLine(0.5);
// When the time is up, a schedule that has run for this long is called stuck.
constexpr Seconds kPatienceAtTheEnd(2);
constexpr Seconds kPatienceWhenDiscarding(0.2);
constexpr int kTriesAfterDeath = 3;

struct Batch {
  std::uint64_t first_turn = 0;  // Counts this shard's units.
  std::size_t slot = 0;
  WorkerProcess* worker = nullptr;  // Null once it has gone on to other work.
  Clock::time_point started = Clock::now();
  std::optional<Clock::time_point> ended;
  Response response;
  std::optional<Failure> failure;
  bool died = false;

  bool is_eventful() const { return died || response.answer != Answer::done; }
};

class Explorer {
 public:
  Explorer(Session& session, const Units& units, const Exploration& exploration, Tally& tally)
      : session_(session), units_(units), exploration_(exploration), tally_(tally) {}

  bool run() {
    // However late it is, there is time for one schedule.
    if (!session_.stop_requested() && tally_.schedules == 0) hand_out_batches();
    for (;;) {
      const bool ending = is_time_up();
      if (!ending) hand_out_batches();
      if (line_.empty()) return out_of_units_ && !cut_short_;
      if (ending || should_hurry()) ask_all_to_stop();
      await_progress(session_.stop_requested() ? kPatienceWhenDiscarding
                     : ending                  ? kPatienceAtTheEnd
                                               : session_.patience());
      while (!line_.empty() && line_.front().ended) {
        if (!take_first()) return true;
      }
      if (!exploration_.on_tick()) {
        rewind_to(next_turn_);
        return true;
      }
    }
  }

 private:
  bool is_time_up() const {
    return session_.stop_requested() ||
           (exploration_.deadline && Clock::now() >= *exploration_.deadline);
  }

  bool should_hurry() const {
    return !exploration_.deterministic && std::ranges::any_of(line_, [](const Batch& batch) {
      return batch.is_eventful() && Clock::now() - *batch.ended > kLongestWaitInLine;
    });
  }

  std::uint64_t number_of(std::uint64_t turn) const {
    return turn * exploration_.shard.count + exploration_.shard.index - 1;
  }

  void hand_out_batches() {
    if (std::ranges::any_of(line_, &Batch::is_eventful)) return;
    const std::size_t jobs = session_.one_at_a_time ? 1 : exploration_.jobs;
    for (std::size_t slot = 0; slot < jobs && !out_of_units_; ++slot) {
      const auto holds_slot = [&](const Batch& batch) {
        return batch.worker && batch.slot == slot;
      };
      if (std::ranges::none_of(line_, holds_slot)) hand_out(slot);
    }
  }

  void hand_out(std::size_t slot) {
    const std::uint64_t first_turn = next_turn_;
    drafts_.clear();
    while (drafts_.size() < batch_size_ && !out_of_units_) {
      const std::optional<Unit> unit = units_.unit(number_of(next_turn_), exploration_.schedules);
      out_of_units_ = !unit;
      if (unit) {
        drafts_.push_back(*unit);
        ++next_turn_;
      }
    }
    if (drafts_.empty()) return;
    WorkerProcess& worker = session_.worker(slot);
    Batch& batch = line_.emplace_back();
    batch.first_turn = first_turn;
    batch.slot = slot;
    batch.worker = &worker;
    session_.start(worker, {.units = drafts_});
  }

  void ask_all_to_stop() {
    for (const Batch& batch : line_) {
      if (!batch.ended) batch.worker->channel().stop = true;
    }
  }

  void await_progress(Seconds patience) {
    std::vector<WorkerProcess*> working;
    for (const Batch& batch : line_) {
      if (!batch.ended) working.push_back(batch.worker);
    }
    WorkerProcess::await_any(working);
    for (Batch& batch : line_) {
      if (batch.ended) continue;
      Session::kill_if_stuck(*batch.worker, patience);
      if (!batch.worker->is_working()) note_end(batch);
    }
  }

  void note_end(Batch& batch) {
    batch.ended = Clock::now();
    batch.response = batch.worker->channel().response;
    batch.failure = session_.collect(*batch.worker);
    batch.died = batch.worker->state() == State::dead;
    if (batch.is_eventful()) return;
    cut_short_ = cut_short_ || batch.response.unit < batch.worker->channel().request.unit_count;
    batch.worker = nullptr;
    const bool was_quick = *batch.ended - batch.started < kBatchTime;
    batch_size_ = std::clamp<std::size_t>(was_quick ? batch_size_ * 2 : batch_size_ * 3 / 4, 1,
                                          kMaxUnitsInABatch);
  }

  // Drops every batch in the line, so that the search goes on from `turn`.
  void rewind_to(std::uint64_t turn) {
    const bool was_cut_short = cut_short_;
    ask_all_to_stop();
    while (
        !std::ranges::all_of(line_, [](const Batch& batch) { return batch.ended.has_value(); })) {
      await_progress(kPatienceWhenDiscarding);
    }
    line_.clear();
    next_turn_ = turn;
    out_of_units_ = false;
    cut_short_ = was_cut_short;
  }

  // Returns whether to go on.
  bool take_first() {
    const Batch batch = std::move(line_.front());
    line_.pop_front();
    tally_ += batch.response.finished;
    if (!batch.is_eventful()) {
      tally_ += batch.response.in_progress;
      return true;
    }
    const std::uint64_t turn = batch.first_turn + batch.response.unit;
    rewind_to(turn);
    const bool goes_on = batch.failure
                             ? exploration_.on_failure(*batch.failure, *batch.worker,
                                                       units_.schedules_before(number_of(turn)) +
                                                           batch.response.schedule + 1)
                             : recover(batch, turn);
    // Otherwise the unit runs again and is counted then.
    if (!goes_on || is_time_up()) tally_ += batch.response.in_progress;
    return goes_on;
  }

  bool recover(const Batch& batch, std::uint64_t turn) {
    if (session_.stop_requested()) return true;
    if (batch.died && !batch.worker->was_killed_by_supervisor()) {
      // Something outside may have killed it. If the code did, it will do so again.
      deaths_ = std::exchange(turn_of_death_, turn) == turn ? deaths_ + 1 : 1;
      if (deaths_ < kTriesAfterDeath) return true;
    }
    tally_ += batch.response.in_progress;
    throw EngineGaveUp(batch.died ? "its worker " + batch.worker->cause_of_death()
                                  : why_not_judged(batch.response.symptoms.outcome));
  }

  Session& session_;
  const Units& units_;
  const Exploration& exploration_;
  Tally& tally_;
  std::deque<Batch> line_;  // In the order of their units.
  std::vector<Unit> drafts_;
  std::uint64_t next_turn_ = 0;
  std::size_t batch_size_ = 1;
  bool out_of_units_ = false;
  bool cut_short_ = false;
  std::uint64_t turn_of_death_ = UINT64_MAX;
  int deaths_ = 0;
};

}  // namespace

bool explore(Session& session, const Units& units, const Exploration& exploration, Tally& tally) {
  return Explorer(session, units, exploration, tally).run();
}

}  // namespace poolcheck::stress
