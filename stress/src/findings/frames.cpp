#include "findings/frames.hpp"

#include <algorithm>
#include <cctype>

#include "files/names.hpp"

namespace poolcheck::stress {
namespace {

// In lower case.
struct NameParts {
  std::string scope;
  std::string own;
};

NameParts parts_of(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  const std::size_t colons = name.rfind("::");
  if (colons == std::string::npos) return {"", name};
  return {name.substr(0, colons), name.substr(colons + 2)};
}

}  // namespace

bool only_locks(const Frame& frame) {
  const auto [scope, own] = parts_of(frame.function);
  const bool is_constructor = scope == own || scope.ends_with("::" + own);
  return is_constructor || own == "lock" || own.ends_with("_lock") ||
         frame.function.ends_with("Lock");
}

bool is_wrapper(const Frame& frame) {
  constexpr auto kClassEndings = words("mutex", "lock", "locker", "guard", "section", "cond",
                                       "condition", "condvar", "variable", "semaphore", "latch",
                                       "barrier", "event", "monitor", "notification", "fatal");
  constexpr auto kParts = words("lock", "mutex", "cond", "sem_", "semaphore", "futex", "check",
                                "assert", "verify", "fail", "abort", "fatal", "panic", "die");
  const NameParts name = parts_of(frame.function);
  return only_locks(frame) ||
         std::ranges::any_of(kClassEndings, [&](auto end) { return name.scope.ends_with(end); }) ||
         std::ranges::any_of(kParts,
                             [&](auto part) { return name.own.find(part) != std::string::npos; });
}

std::string exact_name(const Frame& frame) { return frame.function + frame.heading; }

std::string exact_name(const CallStack& stack) {
  std::string name;
  for (const Frame& frame : stack) {
    name += (name.empty() ? "" : " from ") + exact_name(frame);
    if (!is_wrapper(frame)) break;
  }
  return name;
}

void keep_shared_callers(CallStack& shared, const CallStack& stack) {
  if (shared.empty()) shared = stack;
  const auto parting = std::mismatch(
      shared.rbegin(), shared.rend(), stack.rbegin(), stack.rend(),
      [](const Frame& one, const Frame& other) { return one.function == other.function; });
  if (parting.first != shared.rbegin()) shared.erase(shared.begin(), parting.first.base());
}

}  // namespace poolcheck::stress
