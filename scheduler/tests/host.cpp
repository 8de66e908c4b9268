// Explores one case and prints the outcomes that it saw. Each new outcome must also replay
// exactly, and have the trace that a report would need.
#include "poolcheck/scheduler/host.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "case.hpp"

namespace poolcheck::scheduler {
namespace {

constexpr std::array<std::string_view, 11> kEndingNames = {
    "",     "deadlock", "livelock",    "crash",    "out of memory", "use after free",
    "race", "limit",    "unsupported", "diverged", "pruned"};
constexpr std::size_t kStatuses = 256;

void print(std::string_view text) {
  if (write(STDOUT_FILENO, text.data(), text.size()) < 0) _exit(1);
}

void print(std::uint64_t number) {
  std::array<char, 24> digits{};
  print({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr});
}

[[noreturn]] void give_up(std::string_view complaint) {
  print(complaint);
  _exit(1);
}

std::uint64_t number_after(std::string_view options, std::string_view word,
                           std::uint64_t otherwise) {
  const std::size_t at = options.find(word);
  if (at != std::string_view::npos)
    std::from_chars(&options[at + word.size()], options.end(), otherwise);
  return otherwise;
}

Plan plan_for(std::string_view options) {
  const auto has = [&](std::string_view word) {
    return options.find(word) != std::string_view::npos;
  };
  Plan plan;
  plan.rules.memory_checks = !has("unchecked");
  plan.rules.spurious_wakes = has("spurious");
  plan.rules.early_timeouts = has("timeouts");
  plan.rules.weak_memory = has("weak");
  plan.rules.explicit_progress = has("explicit");
  plan.races_to_skip = has("skip-races") ? ~0U : 0;
  plan.strategy = static_cast<StrategyKind>(number_after(options, "strategy=", 0));
  plan.seed = number_after(options, "seed=", 1);
  return plan;
}

void check_trace(const Outcome& outcome, const Trace& trace) {
  const bool has_two_sides =
      outcome.ending == Ending::data_race || outcome.ending == Ending::use_after_free;
  if ((has_two_sides || outcome.ending == Ending::crash) && trace.culprit.stack.depth == 0) {
    give_up("no stack for the failure");
  }
  if (has_two_sides && trace.earlier.stack.depth == 0) give_up("no stack for the other side");
  for (const ThreadEnd& thread : std::span(trace.threads.data(), trace.thread_count)) {
    if (outcome.ending == Ending::deadlock && !thread.finished &&
        (!thread.blocked || thread.stack.depth == 0)) {
      give_up("a deadlocked thread is not shown as blocked");
    }
  }
}

void check_replay(Plan plan, const Outcome first, Trace& trace) {
  plan.follow = Follow::exact;
  plan.decisions = decisions();
  plan.seed = ~plan.seed;
  plan.index = 1;
  const Outcome& again = explain_schedule(plan, trace);
  if (again.ending != first.ending || again.signature != first.signature ||
      again.steps != first.steps) {
    give_up("a schedule did not replay");
  }
  check_trace(again, trace);
}

}  // namespace

void host_main() {
  if (const char* reason = obstacle()) give_up(reason);
  const std::string_view options = std::getenv(test::kOptionsVariable);
  auto& trace = *static_cast<Trace*>(
      mmap(nullptr, sizeof(Trace), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Plan plan = plan_for(options);
  std::array<bool, kStatuses + kEndingNames.size()> seen{};
  const std::uint64_t schedules = std::min(number_after(options, "schedules=", 2000),
                                           number_after(options, "at-most=", UINT64_MAX));
  for (; plan.index < schedules; ++plan.index) {
    const Outcome outcome = run_schedule(plan);
    const std::size_t kind = outcome.ending == Ending::exited
                                 ? static_cast<std::size_t>(outcome.status)
                                 : kStatuses + static_cast<std::size_t>(outcome.ending);
    if (!std::exchange(seen[kind], true) && outcome.ending != Ending::unsupported)
      check_replay(plan, outcome, trace);
  }
  print("\noutcomes: ");
  std::string_view separator;
  for (std::size_t kind = 0; kind < seen.size(); ++kind) {
    if (!seen[kind]) continue;
    print(std::exchange(separator, ", "));
    kind < kStatuses ? print(kind) : print(kEndingNames[kind - kStatuses]);
  }
  _exit(0);
}

}  // namespace poolcheck::scheduler
