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

constexpr auto words_for(scheduler::ChoiceKind) {
  return words("thread", "waiter", "timeout", "spurious_wake", "weak_cas", "store", "patience",
               "access", "grain");
}
constexpr auto words_for(scheduler::StrategyKind) {
  return words("portfolio", "pos", "pct", "random", "places", "surw", "rff", "delay");
}
constexpr auto words_for(scheduler::StepResult) {
  return words("ok", "failed", "injected", "timed_out", "spurious", "unheard", "stale");
}
constexpr auto words_for(scheduler::ObjectKind) {
  return words("", "mutex", "rwlock", "condition", "semaphore", "barrier", "once", "atomic",
               "signal", "variable");
}

// Compilers print an enumerator by its name here, and any other value as a number.
template <auto kValue>
constexpr bool is_enumerator() {
  const char last = std::end(__PRETTY_FUNCTION__)[-3];  // Before the closing bracket.
  return last < '0' || last > '9';
}

template <typename Enum>
constexpr bool has_a_word_for_each() {
  constexpr std::size_t kCount = words_for(Enum{}).size();
  return is_enumerator<static_cast<Enum>(kCount - 1)>() &&
         !is_enumerator<static_cast<Enum>(kCount)>();
}

template <typename Enum>
std::string_view word(Enum value) {
  static_assert(has_a_word_for_each<Enum>(), "add the new enumerator's word to its list above");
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
