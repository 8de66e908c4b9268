#pragma once

#include <optional>
#include <vector>

#include "findings/reorder.hpp"
#include "search/session.hpp"

namespace poolcheck::stress {

enum class Likeness : std::uint8_t {
  cause,    // With the same particulars.
  symptom,  // With any.
};

// The failures that count as this one: a crash, race or bad access at the same place; otherwise the
// same invariant and particulars, with no new fault and no other call stuck, so that one bug does
// not turn into another on the way.
Target target_for(const Symptoms& symptoms, Likeness likeness = Likeness::cause);

// Makes a failure smaller: first its operations, clients and faults, then its preemptions.
// Its budget is in steps and schedules, so that the result is the same on every machine.
class Shrinker {
 public:
  Shrinker(Session& session, Failure failure, Likeness likeness,
           std::optional<Clock::time_point> deadline);

  // When it keeps the cause, it stops early on meeting a failure that the session knows: this is
  // then one more form of it.
  void shrink();

  const Failure& smallest() const { return smallest_; }
  // Every form that it took, the first and the smallest included.
  const std::vector<Symptoms>& forms() const { return forms_; }

 private:
  bool shrink_scenario(std::uint32_t schedules_each);
  void restart_near_the_end();
  bool adopt_if_simpler(const Decisions& proposal);
  void drop_idle_accesses();
  void shrink_schedule();
  std::optional<Failure> attempt(Trial trial);
  void adopt(Failure failure);
  bool may_go_on() const;

  Session& session_;
  Likeness likeness_;
  Failure smallest_;
  std::vector<Symptoms> forms_;
  std::optional<Clock::time_point> deadline_;
  std::int64_t steps_left_ = 0;
  std::int64_t schedules_left_ = 0;
};

}  // namespace poolcheck::stress
