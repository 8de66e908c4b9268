#pragma once

#include <map>
#include <set>

#include "files/replay_file.hpp"
#include "findings/narrator.hpp"

namespace poolcheck::stress {

// Runs a failure again, decision for decision, and explains it. Nothing if it does not recur.
std::optional<Failure> explain(Session& session, WorkerProcess& worker, const Failure& failure);

// False for a livelock that turns out to be a long spin; true for any other failure.
bool outlasts_patience(Session& session, const Failure& failure);

// Turns failures into findings, one for each cause.
class Investigator {
 public:
  struct Result {
    Finding finding;
    Recording recording;
  };

  Investigator(const Subject& subject, properties::InvariantSet wanted,
               const std::vector<std::string>& baseline);

  // Shrinks the failure and confirms it in a fresh process, unless `finder` ran it on free threads.
  // Returns nothing if its cause has a finding already, or if it does not recur. In every case,
  // the session's search will get past it from now on. `hurry` bounds the shrinking in time too.
  std::optional<Result> investigate(Session& session, Failure failure, const WorkerProcess& finder,
                                    bool hurry);

  // For a failure that `worker` has just explained, as it stands.
  std::optional<Result> conclude(Session& session, const Failure& failure,
                                 const WorkerProcess& worker);

  // For a failure that `worker` has just explained. The id may be one that 0.1 gave.
  bool has_id(const std::string& id, const Session& session, const Failure& failure,
              const WorkerProcess& worker);

  // What the latest call of investigate() made of its failure.
  const Sighting& sighting() const { return sighting_; }

  // The invariant of a failure that did not recur, if there was one.
  const std::string& unconfirmed() const { return unconfirmed_; }

  // Maps the ids of each failure so far, the one from 0.1 too, to the id of its finding. Which of a
  // bug's races gives the finding its id depends on which is met first.
  const std::map<std::string, std::string>& groups() const { return groups_; }

 private:
  bool is_accounted_for(const Finding& finding);
  bool is_standard_librarys_race(const Symptoms& symptoms, const WorkerProcess& worker);
  void learn_site_of_race(Session& session, const Symptoms& symptoms, const WorkerProcess& worker);
  void learn_key(Session& session, const Symptoms& symptoms);
  void note_sighting(const Finding& finding, const std::string& group);
  void get_past(Session& session, Symptoms symptoms, const Finding& finding);
  std::string baseline_entry_for(Session& session, const Failure& failure, const Finding& finding);
  Result open_case(Session& session, const Failure& failure, Finding finding);

  const Subject& subject_;
  properties::InvariantSet wanted_;
  const std::vector<std::string>& baseline_;
  Symbolizer symbolizer_;
  std::vector<Finding> cases_;
  std::map<std::string, std::string> groups_;
  Sighting sighting_;
  std::string unconfirmed_;
  std::set<std::string> failed_tests_;  // In the cases so far.
  int failed_runs_seen_ = 0;
};

}  // namespace poolcheck::stress
