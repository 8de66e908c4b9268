#include "infer/plan.hpp"

#include "infer/intent.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

using trial::Returns;

class Planner {
 public:
  Planner(const Header& header, const Candidates& candidates, const Offers& offers,
          const Basics& basics, const Observations& observations)
      : header_(header), candidates_(candidates), offers_(offers), observations_(observations) {
    plan_.basics = basics;
    plan_.submit = offers.at(basics.submit);
  }

  Plan plan() {
    if (holds({"width"}, "deferred")) {
      plan_.submit.returns = Returns::other;
      plan_.doubts.emplace_back(
          "Its futures are deferred, and cannot say when they are ready, so they are not judged.");
    }
    for (const auto& [number, offered] : offers_) place_member(number);
    decide_pause();
    decide_workers();
    decide_capacity();
    decide_destructor();
    decide_after_close();
    decide_exceptions();
    decide_callers();
    decide_deadlines();
    return plan_;
  }

 private:
  // Empty if the pool crashed or hung first.
  std::string fact(const Experiment& experiment, const std::string& name) const {
    const auto facts = observations_.find(experiment);
    if (facts == observations_.end() || !facts->second.contains(name)) return "";
    return facts->second.at(name);
  }
  bool holds(const Experiment& experiment, const std::string& name) const {
    return fact(experiment, name) == "1";
  }

  int member(const std::string& name) const {
    return plan_.members.contains(name) ? plan_.members.at(name) : kNoCandidate;
  }
  std::string called(int number) const { return candidates_.all[number].name + "()"; }
  bool basics_set(bool Candidate::*setting) const {
    const int starter = plan_.basics.starter;
    return candidates_.all[plan_.basics.making].*setting ||
           (starter != kNoCandidate && candidates_.all[starter].*setting);
  }
  bool can_refuse() const {
    return plan_.submit.returns != Returns::nothing && plan_.submit.returns != Returns::other;
  }
  std::string closer() const {
    for (const char* name : {"drain", "shutdown", "cancel"}) {
      if (member(name) != kNoCandidate) return name;
    }
    return "";
  }

  void set(const std::string& field, const std::string& value, const std::string& reason) {
    plan_.contract.insert({field, {value, reason}});
  }
  void leave_out(int number, const std::string& reason) {
    plan_.doubts.push_back(called(number) + " is left out: " + reason + ".");
  }

  void place_member(int number) {
    const Experiment timed{"timed_wait", number};
    const Experiment busy{"backlog", number};
    switch (candidates_.all[number].role) {
      case Role::wait:
      case Role::close: return place_wait_or_close(number);
      case Role::timed_wait:
        if (offers_.at(number).returns != Returns::boolean || !holds(timed, "when_idle")) {
          return leave_out(number, "it does not return true for an idle pool");
        }
        plan_.members.insert({"wait_idle_for", number});
        return;
      case Role::purge:
        if (fact(busy, "runs") != "0" || fact(busy, "fate") != "ran") {
          return leave_out(number, "it does not just empty the queue");
        }
        plan_.members.insert({"purge", number});
        return;
      case Role::pause: plan_.members.insert({"pause", number}); return;
      case Role::resume: plan_.members.insert({"resume", number}); return;
      case Role::resize:
        // Few pools let it race with their other members, and nothing shows which do.
        if (number != plan_.basics.starter)
          leave_out(number, "other threads may have to keep out while it runs");
        return;
      default: return;
    }
  }

  void place_wait_or_close(int number) {
    const Experiment busy{"backlog", number};
    const std::string name = folded(candidates_.all[number].name);
    const bool is_named_wait = candidates_.all[number].role == Role::wait;
    const bool stays_open = fact(busy, "fate") == "ran";
    if (!holds(busy, "returns")) {
      // Perhaps it waits for another thread to stop the pool; no such wait has these names.
      const bool is_plainly_broken =
          is_named_wait ? mentions_any(name, "idle all task job done finish complet")
                        : is_among(name, "shutdown stop drain");
      if (!is_plainly_broken)
        return leave_out(number, "it did not return once the tasks were done");
      plan_.members.insert({is_named_wait ? "wait_idle" : "shutdown", number});
    } else if (stays_open && !holds(busy, "new_workers") && holds(busy, "runs") &&
               (is_named_wait || holds(busy, "blocks"))) {
      plan_.members.insert({"wait_idle", number});
      if (holds(busy, "helps")) set("caller_helps", "true", called(number) + " runs queued tasks");
    } else if (stays_open && !holds(busy, "new_workers")) {
      leave_out(number, "the pool still runs tasks after it");
    } else if (!holds(busy, "blocks")) {
      if (!holds(busy, "runs"))
        return leave_out(number, "it drops the queue and does not wait for the workers");
      plan_.members.insert({"close", number});
    } else if (holds(busy, "runs")) {
      plan_.members.insert({"drain", number});
    } else {
      const bool cancels = mentions_any(name, "cancel abort now");
      plan_.members.insert({name == "drain" ? "drain" : cancels ? "cancel" : "shutdown", number});
    }
  }

  void decide_pause() {
    const int pause = member("pause");
    const Experiment paused{"pausing", pause, member("wait_idle")};
    if (pause == kNoCandidate || member("resume") == kNoCandidate ||
        !fact(paused, "fate").empty()) {
      if (pause != kNoCandidate)
        leave_out(pause, "it has no resume(), or a paused pool takes no tasks");
      plan_.members.erase("pause");
      plan_.members.erase("resume");
    } else if (holds(paused, "skips")) {
      set("pause_keeps_backlog", "true", "a paused pool does not wait for its queue");
    }
  }

  void decide_workers() {
    const std::string wanted = std::to_string(trial::kWidthWorkers);
    const std::string busy = fact({"width"}, "busy");
    const std::string threads = fact({"width"}, "threads");
    // With the right number of threads, too few tasks at once is a matter of work_conserving.
    const bool is_miscounted = !busy.empty() && busy != wanted &&
                               (threads != wanted || std::stoi(busy) > std::stoi(wanted));
    if (!basics_set(&Candidate::sets_workers)) {
      set("exact_workers", "false", "the number of workers cannot be chosen at run time");
    } else if (is_miscounted) {
      set("exact_workers", "false",
          "asked for " + wanted + " workers, it ran " + busy + " tasks at once");
      plan_.doubts.push_back("Asked for " + wanted + " workers, the pool ran " + busy +
                             " tasks at once, so their number is not judged.");
    }
    if (!threads.empty() && !busy.empty() && std::stoi(threads) < std::stoi(busy)) {
      set("elastic", "true", "it starts workers as tasks arrive");
    }
    if (fact({"overtaking"}, "overtaken") == "0" && !has_one_queue(candidates_.pool)) {
      set("work_conserving", "false", "a task stayed behind a busy worker while another was free");
    } else if (has_worker_queues(header_, candidates_.pool)) {
      set("work_conserving", "false", "each worker seems to have a queue of its own");
    }
    if (header_.detaches_threads)
      set("threads", "poolcheck::Threads::detached", "it detaches threads");
  }

  void decide_capacity() {
    const std::string fate = fact({"overflow"}, "fate");
    const std::map<std::string, Clause> policies = {
        {"blocked", {"blocks", "waits"}},
        {"refused", {"rejects", "is refused"}},
        {"failed", {"rejects", "is refused through its future"}},
        {"broken", {"drops_newest", "is dropped"}},
        {"lost", {"drops_newest", "is dropped"}},
        {"displaced", {"drops_oldest", "displaces the oldest task"}},
        {"inline", {"caller_runs", "runs on the caller"}}};
    if (!policies.contains(fate)) return;
    // A submit that waits although nothing is queued and a worker is free has met no bound.
    if (fate == "blocked" && fact({"overflow"}, "queued") == "0" &&
        fact({"overtaking"}, "overtaken") == "0" && has_one_queue(candidates_.pool)) {
      return;
    }
    if (is_among(fate, "broken lost displaced")) doubt_dropping();
    set("when_full", "poolcheck::WhenFull::" + policies.at(fate).value,
        "a submit to a full queue " + policies.at(fate).reason);
    if (fate == "failed") plan_.refusal_type = fact({"overflow"}, "exception");
    const std::string queued = fact({"overflow"}, "queued");
    const std::string asked = std::to_string(trial::kOverflowCapacity);
    if (!basics_set(&Candidate::sets_capacity)) {
      set("exact_capacity", "false", "its queue has a size of its own");
    } else if (queued != asked || plan_.contract.contains("work_conserving")) {
      set("exact_capacity", "false",
          "given a capacity of " + asked + ", one worker's queue took " + queued);
      if (queued != asked)
        plan_.doubts.push_back("Given a capacity of " + asked + ", the queue took " + queued +
                               " tasks, so its size is not judged.");
    }
  }

  void doubt_dropping() {
    const Place& submit = candidates_.all[plan_.basics.submit].place;
    if (speaks_of_dropping(header_, candidates_.pool, submit)) return;
    plan_.doubts.emplace_back("A full queue drops accepted tasks, which may be a bug.");
    plan_.open_question =
        "a full queue drops tasks that the pool accepted, and nothing in the header says whether "
        "it is meant to; set Contract::when_full in an adapter";
  }

  void decide_destructor() {
    const std::string closing = closer();
    if (!closing.empty() && !holds({"ending"}, "gone") &&
        holds({"ending", member(closing)}, "gone")) {
      plan_.closes_first = closing;
      plan_.doubts.push_back("The destructor alone does not stop the workers, so " +
                             called(member(closing)) + " is always called before it.");
      if (closing != "drain")
        set("destructor", "poolcheck::Backlog::dropped",
            called(member(closing)) + " drops the queue");
      return;
    }
    if (fact({"backlog"}, "runs") != "0") return;
    const BacklogIntent intent = backlog_intent(header_, candidates_.pool);
    if (intent == BacklogIntent::runs) return;
    set("destructor", "poolcheck::Backlog::dropped", "the destructor does not run queued tasks");
    if (intent == BacklogIntent::dropped) return;
    // With a member that stops or waits, the user has a say in what becomes of them.
    if (!closing.empty() || member("wait_idle") != kNoCandidate) {
      plan_.doubts.emplace_back("The destructor drops queued tasks; that is taken to be meant.");
    } else {
      plan_.open_question =
          "the destructor drops tasks that the pool accepted, and nothing in the "
          "header says whether it is meant to; set Contract::destructor in an adapter";
      plan_.doubts.emplace_back("The destructor drops queued tasks, which may be a bug.");
    }
  }

  void decide_after_close() {
    // The first answer stands, and a member says more than the destructor does.
    for (const char* name : {"drain", "shutdown", "cancel", "close"}) {
      if (member(name) != kNoCandidate) judge_late_submit({"backlog", member(name)});
    }
    if (!plan_.contract.contains("destructor") && plan_.closes_first.empty()) {
      judge_late_submit({"late_child"});
    }
  }

  void judge_late_submit(const Experiment& experiment) {
    const bool is_member = experiment.first != kNoCandidate;
    const std::string fate = fact(experiment, "fate");
    const std::string after =
        "after " + (is_member ? called(experiment.first) : "the destructor begins") + ", a submit ";
    if (fate == "failed") {
      plan_.refusal_type = fact(experiment, "exception");
    } else if (fate == "broken" || (fate == "lost" && !can_refuse())) {
      set("after_close", "poolcheck::AfterClose::ignores", after + "does nothing");
    } else if (is_member && fate == "lost") {
      plan_.doubts.push_back("A submit after " + called(experiment.first) +
                             " is taken to be allowed, and so must be refused.");
    } else if (is_member && fate == "ran") {
      set("after_close", "poolcheck::AfterClose::undefined", after + "finds new workers");
    } else if (is_member && holds(experiment, "returns") && fate != "refused") {
      set("after_close", "poolcheck::AfterClose::undefined",
          after + "is neither refused nor ignored");
    }
  }

  void decide_exceptions() {
    if (plan_.submit.returns == Returns::future || plan_.submit.returns == Returns::optional_future)
      return;
    const Experiment alone{"throwing"};
    const Experiment waited{"throwing", member("wait_idle")};
    if (holds(waited, "rethrown")) {
      set("on_throw", "poolcheck::OnThrow::rethrown", "a wait throws a task's exception");
    } else if (fact(alone, "fate") == "ran" && plan_.submit.returns != Returns::void_future) {
      set("on_throw", "poolcheck::OnThrow::contained", "a worker survives a task that throws");
    }
  }

  void decide_deadlines() {
    for (const auto& [experiment, facts] : observations_) {
      if (holds(experiment, "timed"))
        set("own_deadlines", "true", "a call that has to wait watches the clock, and may give up");
    }
  }

  void decide_callers() {
    const Candidate& submit = candidates_.all[plan_.basics.submit];
    if (limits_to_one_thread(comment_at(submit.place) + comment_at(candidates_.pool.place) +
                             opening_comment(header_.file))) {
      set("concurrent_submit", "false", "the comments allow one submitting thread");
      set("submit_from_task", "false", "a task runs on another thread");
    }
    const int wait = member("wait_idle");
    if (wait == kNoCandidate) return;
    if (limits_to_one_thread(comment_at(candidates_.all[wait].place)) ||
        (holds({"backlog", wait}, "blocks") && !holds({"foreign_wait", wait}, "blocks"))) {
      set("concurrent_wait", "false", called(wait) + " is for the pool's owner alone");
    }
  }

  const Header& header_;
  const Candidates& candidates_;
  const Offers& offers_;
  const Observations& observations_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Header& header, const Candidates& candidates, const Offers& offers,
               const Basics& basics, const Observations& observations) {
  return Planner(header, candidates, offers, basics, observations).plan();
}

}  // namespace poolcheck::cli
