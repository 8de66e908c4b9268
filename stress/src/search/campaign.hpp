#pragma once

#include <memory>

#include "findings/investigator.hpp"
#include "search/explorer.hpp"

namespace poolcheck::stress {

// What a search and a replay have in common: giving engines their turns, and keeping the report.
class Campaign {
 public:
  // Throws InputError for a name that it does not know.
  Campaign(const Subject& subject, const Options& options, const Observer& observer);

  const Report& report() const { return report_; }

  bool stop_requested() const { return observer_.stop != nullptr && *observer_.stop; }
  bool has_findings() const { return !report_.findings.empty(); }
  bool is_settled() const { return settled_; }   // There is no point in going on.
  const Tally& tally() const { return tally_; }  // Of the turn in progress.
  Seconds elapsed() const { return elapsed_; }   // In engines' turns.

  enum class Turn : std::uint8_t {
    judged,
    unavailable,  // There is no worker for it, or this machine cannot run one.
    gave_up,
  };
  // Starts the engine, calls `work`, and adds what it covered to the report.
  Turn take_turn(Engine engine, std::optional<Seconds> time,
                 const std::function<void(Session&)>& work);

  // In place of its turn, when the verdict must be the same on every run.
  void pass_over_native() { native_passed_over_ = true; }

  // The rest is for use within a turn.
  void search(Session& session, const Units& units, std::optional<std::uint64_t> schedules,
              Shard shard);
  void investigate(Session& session, const Failure& failure, const WorkerProcess& finder,
                   std::uint64_t schedule_number);
  // For the recorded failure, which `worker` has explained in a fresh process.
  void accept(Session& session, const Failure& failure, const WorkerProcess& worker,
              const Recording& recording, const std::filesystem::path& file);

  bool is_recorded(const Session& session, const Failure& failure, const WorkerProcess& worker,
                   const Recording& recording) {
    return investigator_.has_id(recording.header.id, session, failure, worker);
  }

  // Adds what the worker did for its latest request to the coverage.
  void count_run_of(const WorkerProcess& worker);

  // Something that rules out a pass.
  void object(const std::string& reason);
  // The same, when no engine can do better.
  void give_up(const std::string& reason);
  void note(const std::string& sentence) { report_.notes.push_back(sentence); }
  // New replay files get this after the finding's id.
  void set_file_suffix(std::string suffix) { file_suffix_ = std::move(suffix); }
  // Meeting the recorded bug ends the campaign.
  void look_for(const Recording& recording) { sought_ = &recording; }
  bool has_met_sought() const;

  Report finish();

 private:
  void save_and_publish(Investigator::Result result);
  void publish_unexplained(std::uint64_t schedules_done);
  void publish(Finding finding);
  void add_coverage(const Session& session);
  void show_progress();
  void excuse_by_other_ids();
  void list_stale_baseline();

  const Subject& subject_;
  const Options& options_;
  const Observer& observer_;
  properties::InvariantSet wanted_;
  faults::KindSet faults_;
  scheduler::StrategyKind strategy_;
  Investigator investigator_;
  Report report_;
  std::string file_suffix_;
  const Recording* sought_ = nullptr;
  bool judged_ = false;
  bool native_passed_over_ = false;

  bool settled_ = false;
  Seconds elapsed_{};
  Tally total_;  // Of finished turns, less what their engines did not look for.

  // Of the turn in progress.
  Tally tally_;
  std::vector<Investigator::Result> awaiting_explanation_;
  Clock::time_point turn_began_;
  std::optional<Clock::time_point> deadline_;
  Clock::time_point progress_shown_;
};

}  // namespace poolcheck::stress
