// The words that files and reports use for enumerators, each list in its enumeration's order.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "poolcheck/scheduler/trace.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

template <typename... Words>
constexpr auto words(Words... list) {
  return std::array<std::string_view, sizeof...(Words)>{list...};
}

constexpr auto words_for(Verdict) { return words("held", "violated", "inconclusive"); }
constexpr auto words_for(Engine) { return words("controlled", "tsan", "native"); }
constexpr auto words_for(SubjectKind) { return words("pool", "program"); }

constexpr auto words_for(scheduler::OperationKind) {
  return words("start", "spawn", "join", "exit", "exit_program", "lock", "try_lock", "unlock",
               "read_lock", "wait", "wake", "notify_one", "notify_all", "acquire", "post", "once",
               "destroy", "load", "store", "update", "fence", "yield", "sleep", "spin", "access",
               "harness");
}
static_assert(words_for(scheduler::OperationKind{}).size() ==
              static_cast<std::size_t>(scheduler::OperationKind::harness) + 1);

constexpr auto words_for(scheduler::ChoiceKind) {
  return words("thread", "waiter", "timeout", "spurious_wake", "weak_cas", "store", "patience",
               "access", "grain");
}
constexpr auto words_for(scheduler::StrategyKind) {
  return words("portfolio", "pos", "pct", "random", "places", "surw", "rff");
}
constexpr auto words_for(scheduler::StepResult) {
  return words("ok", "failed", "injected", "timed_out", "spurious", "unheard", "stale");
}
constexpr auto words_for(scheduler::ObjectKind) {
  return words("", "mutex", "rwlock", "condition", "semaphore", "barrier", "once", "atomic",
               "signal");
}

template <typename Enum>
std::string_view word(Enum value) {
  constexpr auto kWords = words_for(Enum{});
  const auto index = static_cast<std::size_t>(value);
  return index < kWords.size() ? kWords[index] : "unknown";
}

template <typename Enum>
std::optional<Enum> from_word(std::string_view text) {
  constexpr auto kWords = words_for(Enum{});
  const auto found = std::find(kWords.begin(), kWords.end(), text);
  if (found == kWords.end()) return std::nullopt;
  return static_cast<Enum>(found - kWords.begin());
}

}  // namespace poolcheck::stress
