// The decisions that a plan prescribes.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "core/choices.hpp"
#include "core/grain.hpp"
#include "core/mapped.hpp"

namespace poolcheck::scheduler {

class Script {
 public:
  void load(std::span<const Decision> decisions, Follow follow);

  // The prescribed option, as Strategy::choose would return it, if a decision applies.
  std::optional<std::uint32_t> next(const Choice& choice);

  // Only the first decision can set it.
  Grain take_grain();
  [[nodiscard]] bool took_coarse_grain() const {
    return !lines_.empty() && lines_[0].decision.kind == ChoiceKind::grain;
  }

  // The plain access that the next decision makes a step. If there is none, its budget is 0.
  [[nodiscard]] AccessPosition next_access_step() const;
  void take_access_step();

  [[nodiscard]] Follow follow() const { return follow_; }
  [[nodiscard]] bool is_used_up() const { return cursor_ == lines_.size(); }
  [[nodiscard]] bool is_active() const { return active_; }

 private:
  struct Line {
    Decision decision;
    bool used;
  };

  std::optional<std::uint32_t> next_in_order(const Choice& choice);
  std::optional<std::uint32_t> next_loosely(const Choice& choice);

  ReservedVector<Line, kMaxDecisions> lines_;
  Follow follow_ = Follow::prefix;
  bool active_ = false;
  std::size_t cursor_ = 0;        // Nothing before it can still be used.
  std::size_t after_latest_ = 0;  // The line after the one used last.
};

}  // namespace poolcheck::scheduler
