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

  // If not, every choice of that kind in this schedule is 0.
  [[nodiscard]] bool may_disturb(ChoiceKind kind) const {
    const bool is_rare = kind == ChoiceKind::spurious_wake || kind == ChoiceKind::weak_cas;
    return kind == ChoiceKind::patience || mood_for(kind) > (is_rare ? 2 : 0);
  }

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
  // Sees each step before it runs.
  virtual void observe(const Thread& /*chosen*/) {}
  // Any choice but the next thread.
  virtual std::uint32_t pick_value(const Choice& choice);

  Random random_;
  // Differs between schedules: a bug that needs no disturbance hides from too many of them.
  std::uint32_t temperament_ = 0;

 private:
  // From 0 to 3: how often a choice of that kind is eventful.
  [[nodiscard]] std::uint32_t mood_for(ChoiceKind kind) const {
    return temperament_ >> 2 * static_cast<int>(kind) & 3;
  }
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
