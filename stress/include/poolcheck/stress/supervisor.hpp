// Searches a pool or a program for failures, and replays them. The code under test runs only in
// worker processes, none of which outlives the call that started it, or the calling thread.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "poolcheck/stress/files.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// What follows the user's objects, and precedes the user's own linker flags, on the command that
// links a worker. The objects were compiled with -fsanitize=thread -g. `libraries` is the folder
// that holds libpoolcheck_controlled.so.
std::vector<std::string> link_flags(Engine engine, SubjectKind kind,
                                    const std::filesystem::path& libraries);

// Ends the name of a source that the user has never seen, whose frames reports leave out.
inline constexpr const char* kGeneratedSuffix = ".poolcheck-generated.cpp";

struct Subject {
  SubjectKind kind = SubjectKind::pool;
  std::string name;  // For the report.
  // The worker program for an engine, or nothing if there can be none, as for a binary that the
  // user linked. Called on the caller's thread, at most once an engine and only when that engine's
  // turn has come; its time is not charged to the budget. What it throws passes through.
  std::function<std::optional<std::filesystem::path>(Engine)> worker;
  std::vector<std::string> arguments;  // For the program's main().
  std::filesystem::path directory;     // Where it runs. Empty: here.
  // How to build the workers again: a JSON object, stored in replay files. Shards must agree in
  // its "sources" and "flags".
  std::string recipe = "{}";
};

struct Options {
  // The search ends at whichever comes first; at least one must be set.
  std::optional<std::chrono::duration<double>> time = std::chrono::seconds(10);
  std::optional<std::uint64_t> schedules;
  // --ci: findings depend on the seed and `schedules` alone, so `native` runs only if `engine`
  // names it. `time` is only a watchdog: reaching it is inconclusive.
  bool deterministic = false;
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  Shard shard;
  std::optional<Engine> engine;                    // Nothing: all of them.
  std::optional<std::vector<std::string>> faults;  // Nothing: the defaults. Empty: none.
  bool memory_checks = true;
  bool weak_memory = true;             // Loads may read older stores where C++ allows it.
  std::string strategy = "portfolio";  // The name of a scheduler::StrategyKind.
  std::vector<std::string> variants;   // Of the pool. Empty: all of them.
  std::vector<std::string>
      scenarios;  // Only these fixed scenarios. Empty: those and generated ones.
  // If set, searches every schedule with up to this many preemptions and other eventful choices, of
  // the program or of each fixed scenario. Running out of `time` or `schedules` is inconclusive.
  std::optional<std::uint32_t> exhaustive_bound;
  bool fail_fast = false;
  std::filesystem::path out = "poolcheck-out";  // For replay files; made when first needed.

  std::vector<std::string> only, skip;          // Invariants.
  std::vector<std::string> require;             // Inconclusive unless these were exercised.
  std::vector<std::string> baseline;            // Ids of known findings.
  std::optional<std::filesystem::path> corpus;  // Replay files to try first; new ones are added.
};

struct Progress {
  Engine engine = Engine::controlled;
  std::uint64_t schedules = 0;  // Of all engines so far.
  double seconds = 0;
  double fraction = 0;  // Of the budget, from 0 to 1.
  std::size_t findings = 0;
};

// Each may be empty. Callbacks run on the caller's thread.
struct Observer {
  std::function<void(const Progress&)> on_progress;  // About ten times a second.
  std::function<void(const Finding&)> on_finding;    // Once it is shrunk, confirmed and saved.
  // Set it, from a signal handler if need be, to get the report so far within a moment.
  const std::atomic<bool>* stop = nullptr;
};

// Throws InputError for an unknown invariant or fault, a damaged corpus file, an unwritable
// folder, or a worker program that cannot be started or was not linked with poolcheck.
Report search(const Subject& subject, const Options& options, const Observer& observer = {});

// What a caller needs from a replay file to make its Subject.
struct ReplayHeader {
  std::string id;
  Engine engine = Engine::controlled;
  SubjectKind kind = SubjectKind::pool;
  std::string name;
  std::vector<std::string> arguments;
  std::filesystem::path directory;  // Stored relative to the file, so it moves with the checkout.
  std::string recipe;
};
// Checks the whole file. Throws InputError, with the cause, if it is damaged.
ReplayHeader read_replay_header(const std::filesystem::path& file);

// Follows the file's decisions. If the code has changed, follows them as far as they apply and
// then searches the same scenario within the options' `time`, `schedules` and `jobs`.
// Violated: the failure recurs. Held: the code now passes. The first note says which, plainly.
Report replay(const std::filesystem::path& file, const Subject& subject, const Options& options,
              const Observer& observer = {});

// Replays the file under gdb, on this terminal, and returns gdb's exit status. It stops at the
// failure, or before `step`. `gdb_arguments` come after poolcheck's own.
int debug(const std::filesystem::path& file, const Subject& subject,
          std::optional<std::uint32_t> step, const std::vector<std::string>& gdb_arguments);

}  // namespace poolcheck::stress
