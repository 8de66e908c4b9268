// Everything that a search found out, as plain symbolised data. Every output format is rendered
// from it. Any string may hold the user's text: invalid UTF-8 and control characters included.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolcheck::stress {

enum class Verdict : std::uint8_t { held, violated, inconclusive };
enum class Engine : std::uint8_t { controlled, tsan, native };
enum class SubjectKind : std::uint8_t { pool, program };  // `check` and `run`.

std::string_view name(Verdict verdict);
std::string_view name(Engine engine);
std::optional<Engine> engine_named(std::string_view name);

// A place in the user's code: never in the standard library or in poolcheck's harness.
struct Frame {
  std::string function;    // Demangled, without parameters or template arguments. May be empty.
  std::string file;        // Absolute; the library's path if there is no line information.
  std::uint32_t line = 0;  // 0 if unknown.
  // Tells lambdas and overloads apart, for ids: the text of the line that declares it. Not saved.
  std::string heading{};
};
// Innermost first. Empty if only the harness was involved.
using CallStack = std::vector<Frame>;

// "ThreadPool.h:41", or "libglib-2.0.so.0" if there is no line.
std::string short_location(const Frame& frame);

// An index into Finding::threads.
using ThreadIndex = std::uint32_t;

struct Thread {
  std::string name;      // "main", "client 1", "worker 2", "thread 3".
  CallStack started_at;  // Where it was created.
};

// One synchronising operation. Steps are in the order in which they happened.
struct Step {
  std::uint32_t number = 0;  // From 1. `replay --gdb` stops at these.
  ThreadIndex thread = 0;
  std::string operation;  // The name of a scheduler::OperationKind: "lock", "wait", "wake", ...
  std::string object;     // "mutex 1", "condition 2"; empty if there is none.
  std::string result;     // The name of a scheduler::StepResult: "ok", "unheard", "injected", ...
  std::string text;       // "notifies condition 2, but no thread is waiting"
  CallStack stack;
  std::optional<ThreadIndex> other;  // Started, joined, woken, or woken by.
  std::uint32_t cause = 0;           // The step that notified this wake, or stored this load.
  std::int64_t nanoseconds = 0;      // Virtual time.
  bool preempts = false;  // The previous thread could have gone on. Shrinking left only these.
  bool fault = false;     // An injected failure, spurious wake-up or early timeout.
};

// Something that the harness saw: "submit(task 1) returns: accepted", "task 1 starts".
// Or an access to memory that races, where the failure turns on that: "writes variable 1".
struct Event {
  std::uint32_t after_step = 0;  // It comes after this step and before the next. May be 0.
  ThreadIndex thread = 0;
  std::string text;
  bool fault = false;
  bool evidence = false;  // The broken promise shows here.
  CallStack stack{};      // Only of an access.
};

// A thread that had not finished when a schedule hung.
struct Wait {
  ThreadIndex thread = 0;
  std::string text;                    // "waits for a notify on condition 2", "spins"
  std::optional<ThreadIndex> awaited;  // The lock's holder, or the thread to join.
  CallStack stack;
  std::uint32_t early_notify = 0;  // The step whose notify came before this wait began, or 0.
};

// One side of a race or of a use after free; also where a crash happened.
struct Access {
  std::string text;  // "writes 4 bytes", "frees it", "crashes"
  ThreadIndex thread = 0;
  std::uint32_t after_step = 0;
  CallStack stack;
};

// What ties a finding to others, so that shards can be merged. The words are not for display.
struct Kinship {
  // For a race, the lines that take part. One unguarded variable makes races between many pairs of
  // functions, but each pair shares a line with another.
  std::vector<std::string> sites;
  // A finding is left out if another explains something that it follows from.
  std::vector<std::string> explains;
  std::vector<std::string> follows_from;
};

struct Finding {
  std::string id;         // "no-hang-3fa27c10": from the invariant and the cause; no line.
  std::string former_id;  // The coarser one that 0.1 gave, for its files. Not saved.
  std::string invariant;  // "no-hang"
  Engine engine = Engine::controlled;
  std::string sentence;  // The broken promise, in one sentence.
  Kinship kinship;
  std::string variant;  // Of the pool, if the code registers several; else empty.
  std::optional<Frame> location;
  std::string excused_by;  // The contract setting that would allow this, or empty.

  std::uint64_t first_schedule = 0;   // Counts from 1, in the order of the whole campaign.
  std::uint32_t operations = 0;       // Of the shrunk scenario; 0 for a program.
  std::vector<std::string> faults;    // Names, as in --faults.
  std::vector<std::string> scenario;  // Lines to print. Empty for a program.

  std::vector<Thread> threads;
  std::vector<Step> steps;  // Empty for `native`. A long schedule keeps only its last steps.
  std::vector<Event> events;
  std::vector<Wait> waits;
  std::optional<Access> culprit;  // The crash, the second racing access or the late use.
  std::optional<Access> earlier;  // The first racing access, or the free.
  std::string output;             // What the failing schedule printed, up to kMaxOutputBytes.
  std::string sanitizer_report;   // ThreadSanitizer's own words, where it saw the failure too.

  std::string replay;           // Path of the replay file.
  bool replays_exactly = true;  // False for `native`: the file only repeats the scenario.
  bool known = false;           // Listed in the baseline, so it does not make the verdict.
  // The entry that lists it: its id, that of another race of its bug, or one from 0.1 that names
  // only its symptom. Empty in reports from 0.1.
  std::string known_as;
};

// A failure that a shard looked into. One search of the whole campaign would have passed over some,
// for looking like an earlier one in another shard. The words are not for display.
struct Sighting {
  std::uint64_t schedule = 0;
  std::vector<std::string> keys;  // Of the forms that it took while it was shrunk, in order.
  // These are empty if the last form was one that the shard knew.
  std::string id;
  std::vector<std::string> sites;
  std::string group;  // The id of the shard's finding that stands for it.
};

struct EngineCoverage {
  Engine engine = Engine::controlled;
  std::uint64_t schedules = 0;
  std::uint64_t scenarios = 0;
  std::uint64_t steps = 0;
  double seconds = 0;
  std::string gave_up;  // Why it could not run, or not judge every schedule; else empty.
};

struct Count {
  std::string name;
  std::uint64_t schedules = 0;
};

struct Coverage {
  std::vector<EngineCoverage> engines;
  // Each selected invariant, with the schedules that put it to the test. 0: not exercised.
  std::vector<Count> invariants;
  std::vector<Count> faults;  // Each enabled fault, with the schedules that it struck.
  std::string memory_model;   // "sequentially consistent"
  std::vector<std::string> uninstrumented;  // Libraries, other than the C and C++ runtime.
};

// The part of a campaign that one report covers. `index` counts from 1.
struct Shard {
  std::uint32_t index = 1;
  std::uint32_t count = 1;
};

// Something that all shards of a campaign have in common.
struct Setting {
  std::string name;  // "--schedules"
  std::string value;
};

struct Report {
  Verdict verdict = Verdict::inconclusive;
  std::string reason;  // Why it is inconclusive; else empty.
  SubjectKind kind = SubjectKind::pool;
  std::string subject;
  std::uint64_t seed = 0;
  Shard shard;
  std::vector<Setting> settings;
  bool interrupted = false;
  Coverage coverage;
  std::vector<Finding> findings;
  std::vector<Sighting> sightings;          // Only in one shard of several.
  std::vector<std::string> required;        // Invariants without which a pass is inconclusive.
  std::vector<std::string> stale_baseline;  // Known ids that were not found.
  std::vector<std::string> notes;           // Whole sentences that the user should read.
};

std::vector<std::string> not_exercised(const Report& report);
// The baseline's entries from 0.1 that excused a finding by its symptom alone.
std::vector<std::string> broad_entries(const Report& report);

}  // namespace poolcheck::stress
