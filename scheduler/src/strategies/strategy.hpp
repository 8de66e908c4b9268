// How a search chooses. A strategy lives across the schedules of a batch.
#pragma once

#include <cstdint>

#include "core/choices.hpp"
#include "core/state.hpp"

namespace poolcheck::scheduler {

class Strategy {
 public:
  // May be called again for the same schedule, so whatever is learnt is learnt in end().
  void start(const Plan& plan);

  // A thread's slot, or else one of the values.
  std::uint32_t choose(const Choice& choice);

  Thread& choose_runner(const ThreadSet& options, bool has_one, const Thread& previous);

  // A new batch begins.
  virtual void forget() {}
  // The thread has run for long, perhaps in vain.
  virtual void on_spin(const Thread& /*thread*/) {}
  virtual void end() {}

 protected:
  constexpr Strategy() = default;
  ~Strategy() = default;

  virtual void begin(const Plan& plan) = 0;
  // Returns one of several `options`, whose announced operation then runs. `previous` ran last.
  virtual ThreadId pick(const ThreadSet& options, const Thread& previous) = 0;
  // Sees each step before it runs, if `observes_` is set.
  virtual void observe(const Thread& /*chosen*/) {}
  // Any choice but the next thread.
  virtual std::uint32_t pick_value(const Choice& choice);

  Random random_;
  bool observes_ = false;

 private:
  void watch(const Thread& chosen);

  bool watches_ = false;  // It observes, or the schedule is profiled.
  // Differs between schedules: a bug that needs no disturbance hides from too many of them.
  std::uint64_t temperament_ = 0;
};

Strategy& begin_strategy(const Plan& plan);
void end_strategy(Strategy& strategy);

Strategy& pos_strategy();
Strategy& pct_strategy();
Strategy& random_strategy();
Strategy& places_strategy();
Strategy& delay_strategy();
Strategy& surw_strategy();
Strategy& rff_strategy();
Strategy& exhaustive_strategy();

// Whether the `delay` strategy has yet to try each place once in this batch.
bool has_undelayed_places();

}  // namespace poolcheck::scheduler
