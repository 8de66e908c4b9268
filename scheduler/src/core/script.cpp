#include "core/script.hpp"

#include <algorithm>

namespace poolcheck::scheduler {
namespace {

std::optional<std::uint32_t> option_for(const Decision& decision, const Choice& choice) {
  if (decision.kind != choice.kind) return std::nullopt;
  if (choice.threads == nullptr) {
    return decision.value < choice.count ? std::optional(decision.value) : std::nullopt;
  }
  for (const ThreadId id : *choice.threads) {
    if (threads[id].identity == decision.value) return id;
  }
  return std::nullopt;
}

}  // namespace

void Script::load(std::span<const Decision> decisions, Follow follow) {
  lines_.clear();
  for (const Decision& decision : decisions) lines_.push_back({decision, false});
  follow_ = follow;
  active_ = follow != Follow::prefix || !decisions.empty();
  cursor_ = after_latest_ = 0;
}

std::optional<std::uint32_t> Script::next(const Choice& choice) {
  return follow_ == Follow::loose ? next_loosely(choice) : next_in_order(choice);
}

Grain Script::take_grain() {
  if (!took_coarse_grain()) return Grain::fine;
  cursor_ = after_latest_ = 1;
  return Grain::coarse;
}

AccessPosition Script::next_access_step() const {
  if (!active_ || after_latest_ == lines_.size()) return {};
  const Decision& decision = lines_[after_latest_].decision;
  return AccessPosition::from_value(decision.kind == ChoiceKind::access ? decision.value : 0);
}

void Script::take_access_step() {
  ++after_latest_;
  if (follow_ != Follow::loose) cursor_ = after_latest_;
}

std::optional<std::uint32_t> Script::next_in_order(const Choice& choice) {
  if (!is_used_up()) {
    const Decision& decision = lines_[cursor_].decision;
    if (const auto option = option_for(decision, choice)) {
      const Thread& subject = choice.threads != nullptr ? threads[*option] : choice.asker;
      if (subject.pending.kind == decision.operation) {
        after_latest_ = ++cursor_;
        return option;
      }
    }
  }
  active_ = follow_ == Follow::exact;
  return std::nullopt;
}

std::optional<std::uint32_t> Script::next_loosely(const Choice& choice) {
  // Bounds the search past decisions that will never apply.
  constexpr std::size_t kWindow = 2048;
  while (!is_used_up() &&
         (lines_[cursor_].used || lines_[cursor_].decision.kind != ChoiceKind::thread ||
          cursor_ + kWindow / 2 < after_latest_)) {
    ++cursor_;
  }
  // Any other choice belongs to the step before it.
  const bool is_step = choice.kind == ChoiceKind::thread;
  const std::size_t first = is_step ? cursor_ : after_latest_;
  const std::size_t last = std::min(lines_.size(), first + (is_step ? kWindow : 1));
  for (std::size_t index = first; index < last; ++index) {
    if (lines_[index].used) continue;
    if (const auto option = option_for(lines_[index].decision, choice)) {
      lines_[index].used = true;
      after_latest_ = index + 1;
      return option;
    }
  }
  return std::nullopt;
}

}  // namespace poolcheck::scheduler
