// Explores one case and prints the outcomes that it saw. Every eighth schedule must also replay
// exactly. So must each new outcome, with the trace that a report would need.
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
  plan.bound = static_cast<std::uint32_t>(number_after(options, "bound=", 0));
  if (has("bound=")) plan.strategy = StrategyKind::exhaustive;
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

std::uint64_t hash_of_decisions() {
  std::uint64_t hash = 0;
  for (const Decision& decision : decisions()) {
    hash = (hash * 31 + decision.value) * 31 + (decision.preempts ? 1 : 0);
  }
  return hash;
}

// A search takes short cuts that a replay does not, so this compares the two. `trace` may be null.
void check_replay(Plan plan, const Outcome first, Trace* trace) {
  const std::uint64_t decided = hash_of_decisions();
  plan.follow = Follow::exact;
  plan.decisions = decisions();
  plan.seed = ~plan.seed;
  plan.index = 1;
  plan.strategy = StrategyKind::random;
  const Outcome& again = trace != nullptr ? explain_schedule(plan, *trace) : run_schedule(plan);
  if (again.ending != first.ending || again.signature != first.signature ||
      again.steps != first.steps || hash_of_decisions() != decided) {
    give_up("a schedule did not replay");
  }
  if (trace != nullptr) check_trace(again, *trace);
}

// The distinct outcomes of an exhaustive search, as a sum of their hashes.
struct Census {
  std::uint64_t digest = 0;
  std::uint64_t schedules = 0;
};

Census take_census(Plan plan, StrategyKind strategy) {
  static std::array<std::uint64_t, 1 << 12> seen;
  auto* seen_end = seen.begin();
  plan.strategy = strategy;
  Census census;
  for (bool exhausted = false; !exhausted; plan.index = ++census.schedules) {
    const Outcome& outcome = run_schedule(plan);
    exhausted = outcome.exhausted;
    const std::uint64_t hash =
        outcome.ending == Ending::exited ? outcome.signature : 1 + static_cast<int>(outcome.ending);
    if (outcome.ending == Ending::pruned || std::find(seen.begin(), seen_end, hash) != seen_end)
      continue;
    if (seen_end == seen.end()) give_up("too many outcomes");
    census.digest += * seen_end++ = hash;
  }
  return census;
}

// The case generates a different program from each seed.
void compare_with_enumeration(Plan plan, std::uint64_t programs) {
  std::uint64_t reduced_schedules = 0;
  std::uint64_t all_schedules = 0;
  for (plan.rules.program_seed = 0; plan.rules.program_seed < programs; ++plan.rules.program_seed) {
    plan.bound = plan.rules.program_seed % 3;
    const Census reduced = take_census(plan, StrategyKind::exhaustive);
    const Census all = take_census(plan, StrategyKind::enumeration);
    if (reduced.digest != all.digest) {
      print(plan.rules.program_seed);
      give_up(" is the seed of a program whose outcomes differ");
    }
    reduced_schedules += reduced.schedules;
    all_schedules += all.schedules;
  }
  print(reduced_schedules < all_schedules ? "\noutcomes: the same from fewer schedules"
                                          : "no reduction");
  _exit(0);
}

}  // namespace

void host_main() {
  if (const char* reason = obstacle()) give_up(reason);
  const std::string_view options = std::getenv(test::kOptionsVariable);
  auto& trace = *static_cast<Trace*>(
      mmap(nullptr, sizeof(Trace), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Plan plan = plan_for(options);
  if (const std::uint64_t programs = number_after(options, "programs=", 0)) {
    compare_with_enumeration(plan, programs);
  }
  std::array<bool, kStatuses + kEndingNames.size()> seen{};
  std::uint64_t schedules = std::min(number_after(options, "schedules=", 2000),
                                     number_after(options, "at-most=", UINT64_MAX));
  for (; plan.index < schedules; ++plan.index) {
    const Outcome outcome = run_schedule(plan);
    if (outcome.exhausted) schedules = 0;
    if (outcome.ending == Ending::pruned) continue;
    const std::size_t kind = outcome.ending == Ending::exited
                                 ? static_cast<std::size_t>(outcome.status)
                                 : kStatuses + static_cast<std::size_t>(outcome.ending);
    if (outcome.ending == Ending::unsupported) {
      seen[kind] = true;
    } else if (!std::exchange(seen[kind], true)) {
      check_replay(plan, outcome, &trace);
    } else if (plan.index % 8 == 7) {
      check_replay(plan, outcome, nullptr);
    }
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
