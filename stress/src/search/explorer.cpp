#include "search/explorer.hpp"

#include <algorithm>
#include <deque>

namespace poolcheck::stress {
namespace {

using State = WorkerProcess::State;
using Steps = std::vector<scheduler::Footprint>;

// Long enough to make the hand-over cheap, short enough that little is lost to a failure.
constexpr Seconds kBatchTime(0.04);
// How long a failure waits for the units before it, when their order does not matter.
constexpr Seconds kLongestWaitInLine(0.5);
// When the time is up, a schedule that has run for this long is called stuck.
constexpr Seconds kPatienceAtTheEnd(2);
constexpr Seconds kPatienceWhenDiscarding(0.2);
constexpr int kTriesAfterDeath = 3;

struct Batch {
  std::vector<std::uint64_t> numbers;
  std::vector<Unit> units;
  std::vector<Steps> tracks;  // Of those that were finished.
  std::size_t slot = 0;
  WorkerProcess* worker = nullptr;  // Null once it has gone on to other work.
  Clock::time_point started;
  std::optional<Clock::time_point> ended;
  Response response;
  std::optional<Failure> failure;
  bool died = false;

  bool is_eventful() const { return died || response.answer != Answer::done; }
};

std::vector<Steps> finished_tracks(const Batch& batch) {
  std::vector<Steps> tracks(std::min<std::size_t>(batch.response.unit, batch.units.size()));
  for (std::size_t index = 0; index < tracks.size(); ++index) {
    if (!batch.units[index].leaves_track) continue;
    const Track& track = batch.worker->channel().tracks[index];
    const auto steps = std::span(track.steps).first(std::min(track.length, track.steps.size()));
    tracks[index].assign(steps.begin(), steps.end());
  }
  return tracks;
}

class Explorer {
 public:
  Explorer(Session& session, const Units& units, const Exploration& exploration, Tally& tally)
      : session_(session),
        units_(units),
        exploration_(exploration),
        tally_(tally),
        next_number_(first_to_run_from(0)) {}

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
        rewind_to(next_number_);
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

  // A shard runs its own units, and scouts those of the others that later units depend on.
  std::uint64_t first_to_run_from(std::uint64_t number) const {
    return std::min(units_.first_of(exploration_.shard, number),
                    units_.first_studied(number, exploration_.schedules).value_or(UINT64_MAX));
  }

  // Where a batch must end that begins at the next unit: before any that depends on a track still
  // to come, and early enough to leave each of the other workers a part of what does not.
  std::uint64_t end_of_batch(std::size_t jobs) const {
    const std::uint64_t oldest = line_.empty() ? next_number_ : line_.front().numbers.front();
    const auto awaited = units_.first_studied(oldest, exploration_.schedules);
    if (!awaited) return UINT64_MAX;
    const std::uint64_t heir = units_.first_heir(*awaited);
    return std::min(heir, next_number_ + 1 + (heir - oldest) / (2 * jobs));
  }

  void hand_out_batches() {
    if (std::ranges::any_of(line_, &Batch::is_eventful)) return;
    const std::size_t jobs = session_.one_at_a_time ? 1 : exploration_.jobs;
    for (std::size_t slot = 0; slot < jobs && !out_of_units_; ++slot) {
      const auto holds_slot = [&](const Batch& batch) {
        return batch.worker && batch.slot == slot;
      };
      if (std::ranges::none_of(line_, holds_slot)) hand_out(slot, end_of_batch(jobs));
    }
  }

  void hand_out(std::size_t slot, std::uint64_t end) {
    Batch batch;
    batch.units.reserve(batch_size_);
    while (batch.units.size() < batch_size_ && next_number_ < end) {
      std::optional<Unit> unit = units_.unit(next_number_, exploration_.schedules);
      out_of_units_ = !unit;
      if (out_of_units_) break;
      unit->scouts = units_.first_of(exploration_.shard, next_number_) != next_number_;
      batch.units.push_back(*unit);
      batch.numbers.push_back(next_number_);
      next_number_ = first_to_run_from(next_number_ + 1);
    }
    if (batch.units.empty()) return;
    batch.slot = slot;
    batch.worker = &session_.worker(slot);
    batch.started = Clock::now();
    session_.start(*batch.worker,
                   {.units = batch.units, .owes_schedules = exploration_.schedules.has_value()});
    line_.push_back(std::move(batch));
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
    batch.tracks = finished_tracks(batch);
    if (batch.is_eventful()) return;
    cut_short_ = cut_short_ || batch.response.unit < batch.worker->channel().request.unit_count;
    batch.worker = nullptr;
    const bool was_quick = *batch.ended - batch.started < kBatchTime;
    batch_size_ = std::clamp<std::size_t>(was_quick ? batch_size_ * 2 : batch_size_ * 3 / 4, 1,
                                          kMaxUnitsInABatch);
  }

  // Drops every batch in the line, so that the search goes on from that unit.
  void rewind_to(std::uint64_t number) {
    const bool was_cut_short = cut_short_;
    ask_all_to_stop();
    while (
        !std::ranges::all_of(line_, [](const Batch& batch) { return batch.ended.has_value(); })) {
      await_progress(kPatienceWhenDiscarding);
    }
    line_.clear();
    next_number_ = number;
    out_of_units_ = false;
    cut_short_ = was_cut_short;
  }

  // Returns whether to go on.
  bool take_first() {
    const Batch batch = std::move(line_.front());
    line_.pop_front();
    tally_ += batch.response.finished;
    for (std::size_t index = 0; index < batch.tracks.size(); ++index) {
      if (batch.units[index].leaves_track)
        units_.learn(batch.numbers[index], batch.units[index], batch.tracks[index]);
    }
    if (!batch.is_eventful()) {
      tally_ += batch.response.in_progress;
      return true;
    }
    // A worker may die after its last unit.
    const std::uint64_t number = batch.response.unit < batch.numbers.size()
                                     ? batch.numbers[batch.response.unit]
                                     : first_to_run_from(batch.numbers.back() + 1);
    rewind_to(number);
    const bool goes_on =
        batch.failure
            ? exploration_.on_failure(*batch.failure, *batch.worker,
                                      units_.schedules_before(number) + batch.response.schedule + 1)
            : recover(batch, number);
    // Otherwise the unit runs again and is counted then.
    if (!goes_on || is_time_up()) tally_ += batch.response.in_progress;
    return goes_on;
  }

  bool recover(const Batch& batch, std::uint64_t number) {
    if (session_.stop_requested()) return true;
    if (batch.died && !batch.worker->was_killed_by_supervisor()) {
      // Something outside may have killed it. If the code did, it will do so again.
      deaths_ = std::exchange(unit_of_death_, number) == number ? deaths_ + 1 : 1;
      if (deaths_ < kTriesAfterDeath) return true;
    }
    tally_ += batch.response.in_progress;
    throw EngineGaveUp(batch.died ? "its worker " + batch.worker->cause_of_death()
                                  : why_not_judged(batch.response.symptoms.outcome));
  }

  Session& session_;
  Units units_;
  const Exploration& exploration_;
  Tally& tally_;
  std::deque<Batch> line_;  // In the order of their units.
  std::uint64_t next_number_;
  std::size_t batch_size_ = 1;
  bool out_of_units_ = false;
  bool cut_short_ = false;
  std::uint64_t unit_of_death_ = UINT64_MAX;
  int deaths_ = 0;
};

}  // namespace

bool explore(Session& session, const Units& units, const Exploration& exploration, Tally& tally) {
  return Explorer(session, units, exploration, tally).run();
}

}  // namespace poolcheck::stress
