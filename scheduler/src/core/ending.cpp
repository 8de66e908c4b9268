#include "core/ending.hpp"

#include <algorithm>
#include <csignal>
#include <string_view>
#include <tuple>

#include "core/choices.hpp"
#include "core/debugger.hpp"
#include "core/engine.hpp"
#include "core/fairness.hpp"
#include "core/last_words.hpp"
#include "core/modules.hpp"
#include "core/racy_accesses.hpp"
#include "core/racy_places.hpp"
#include "core/recorder.hpp"
#include "core/stacks.hpp"

namespace poolcheck::scheduler {
namespace {

std::span<const std::uint64_t> ignored_races;
std::uint32_t races_to_skip = 0;
Plan::SoughtRace sought_race;
Access culprit;
Thread* inspector = nullptr;
Stack inspected_stack;

const Stack& stack_of(Thread& self, Thread& thread) {
  inspected_stack.depth = 0;
  if (&thread == &self) {
    capture_stack(inspected_stack, self.pending.site);
  } else if (thread.pending.kind != OperationKind::start) {
    inspector = &self;
    engine::switch_to(self, thread);
  }
  return inspected_stack;
}

bool is_blocked(const Thread& thread) {
  return !thread.finished && !run.enabled.contains(thread.id);
}

ThreadId awaited_by(const Thread& thread) {
  const Object& object = *thread.pending.object;
  const OperationKind operation = thread.pending.kind;
  if (operation == OperationKind::join) return thread.joining;
  // A condition variable's holder is only the thread that would destroy it.
  if (&object == &no_object || operation == OperationKind::wake) return kNoThread;
  return operation == OperationKind::destroy && !object.waiting.empty() ? object.waiting.first()
                                                                        : object.holder;
}

bool is_in_cycle(const Thread& thread) {
  const Thread* next = &thread;
  for (std::size_t hops = 0; hops < run.slots; ++hops) {
    if (!is_blocked(*next) || next->deadline != kNever) return false;
    const ThreadId awaited = awaited_by(*next);
    if (awaited == thread.id) return true;
    if (awaited >= run.slots) return false;
    next = &threads[awaited];
  }
  return false;
}

void describe_thread(ThreadEnd& end, const Thread& thread) {
  const Object* object = thread.pending.object;
  end = {};
  end.parent = thread.parent;
  end.finished = thread.finished;
  end.blocked = is_blocked(thread);
  end.operation = thread.pending.kind;
  end.awaited = awaited_by(thread);
  if (object == &no_object) return;
  end.object_kind = thread.pending.object_kind;
  end.object = object->id;
}

// Returns a signature of the places where threads are blocked, however many are at each.
std::uint64_t inspect_threads(Thread& self) {
  std::array<std::uint64_t, kMaxThreads> places;
  auto* places_end = places.begin();
  if (is_recording()) recorder.trace->thread_count = run.slots;
  for (Thread& thread : std::span(threads.data(), run.slots)) {
    if (is_recording()) describe_thread(recorder.trace->threads[thread.id], thread);
    if (thread.finished) continue;
    const Stack& stack = stack_of(self, thread);
    if (is_recording()) recorder.trace->threads[thread.id].stack = stack;
    // Where a poller happens to be is an accident.
    const bool lasting = run.outcome.ending == Ending::deadlock ||
                         (is_blocked(thread) && thread.deadline == kNever &&
                          thread.pending.kind != OperationKind::lock);
    if (lasting) *places_end++ = stack_signature(stack);
    if (is_in_cycle(thread)) run.outcome.cycle += mix(1, stack_signature(stack));
  }
  std::sort(places.begin(), places_end);
  std::uint64_t signature = 0;
  std::for_each(places.begin(), std::unique(places.begin(), places_end),
                [&](std::uint64_t place) { signature = mix(signature, place); });
  return signature;
}

// First of all, so that a fault while unwinding a damaged stack keeps the original outcome.
void open_ending(Ending ending, const char* detail, int status) {
  // Enough rounds of a spin to see what it is.
  constexpr std::uint32_t kLivelockSample = 48 + Trace::kStepsToStudy;
  run.ended = true;
  run.outcome.ending = ending;
  run.outcome.status = status;
  run.outcome.steps = run.steps;
  run.outcome.signature = mix(static_cast<std::uint64_t>(ending), status);
  if (*detail != 0)
    std::string_view(detail).copy(run.outcome.detail.data(), run.outcome.detail.size() - 1);
  recorder.learnt.last_step = ending == Ending::livelock
                                  ? std::min(run.steps, last_sign_of_life() + kLivelockSample)
                                  : run.steps;
}

[[noreturn]] void close_ending(std::uint64_t signature) {
  if (is_debugging) stop_at_end();
  const bool hangs =
      run.outcome.ending == Ending::deadlock || run.outcome.ending == Ending::livelock;
  if (hangs || is_recording()) {
    const std::uint64_t places = inspect_threads(*current);
    if (hangs) signature = places;
    if (run.outcome.ending == Ending::livelock) signature = mix(signature, places_of_spins());
  }
  run.outcome.signature = mix(run.outcome.signature, signature);
  engine::conclude();
}

void blame(std::uintptr_t address, std::size_t size, AccessKind kind, Site site) {
  current->pending.site = site;
  if (!run.past_checkpoint) refresh_modules();
  describe_access(is_recording() ? recorder.trace->culprit : culprit, *current, address, size, kind,
                  site);
}

// The other side of the failure, for the next run of an explanation to record.
void learn_earlier_access(std::uintptr_t address, ThreadId thread, AccessKind kind) {
  recorder.learnt.address = address;
  recorder.learnt.earlier_thread = thread;
  recorder.learnt.earlier_kind = kind;
}

std::uint64_t race_signature(std::uint64_t place) {
  return mix(mix(static_cast<std::uint64_t>(Ending::data_race), 0), place);
}

bool is_ignored_race(std::uint64_t place) {
  return std::ranges::find(ignored_races, race_signature(place)) != ignored_races.end();
}

// A known race may recur many times in every schedule, so `place_of_stack` is called only if need
// be.
template <class PlaceOfStack>
bool passes_over_race(std::uint64_t place_of_site, PlaceOfStack place_of_stack) {
  const bool passes = sought_race.signature != 0
                          ? race_signature(place_of_site) != sought_race.site ||
                                race_signature(place_of_stack()) != sought_race.signature
                          : run.outcome.races_skipped < races_to_skip ||
                                is_ignored_race(place_of_site) || is_ignored_race(place_of_stack());
  run.outcome.races_skipped += passes ? 1 : 0;
  return passes;
}

// A spin repeats one access a thousand times in a step, so the latest answer is kept.
std::uint64_t place_of_racing_stack(Site site) {
  static constinit struct {
    std::tuple<Tick, std::uint32_t, Site, void*> access;
    std::uint64_t place = 0;
  } latest;
  const std::tuple access(run.first_tick, run.steps, site, __builtin_frame_address(0));
  if (std::exchange(latest.access, access) != access) {
    capture_stack(inspected_stack, site);
    latest.place = stack_signature(inspected_stack);
  }
  return latest.place;
}

std::uint64_t culprit_signature() {
  return stack_signature(is_recording() ? recorder.trace->culprit.stack : culprit.stack);
}

}  // namespace

[[gnu::noinline]] void end_schedule(Ending ending, const char* detail) {
  open_ending(ending, detail, 0);
  close_ending(0);
}

[[gnu::noinline]] void end_by_exit(int status) {
  if (has_unfollowed_decisions()) end_schedule(Ending::diverged);
  if (status != 0) end_at(0, Ending::exited, last_words(), status);
  open_ending(Ending::exited, "", status);
  close_ending(0);
}

[[gnu::noinline]] void end_at(Site site, Ending ending, const char* detail, int status) {
  open_ending(ending, detail, status);
  if (ending == Ending::exited || (ending == Ending::crash && status == SIGABRT)) {
    for (const char letter : std::string_view(last_words())) {
      run.outcome.last_words = mix(run.outcome.last_words, letter);
    }
    run.outcome.has_just_spoken = has_spoken_in_this_step();
  }
  blame(0, 0, AccessKind::none, site);
  close_ending(culprit_signature());
}

[[gnu::noinline]] void end_by_use_after_free(Thread& self, std::uintptr_t address, std::size_t size,
                                             AccessKind kind, Site site, const char* detail) {
  current = &self;
  open_ending(Ending::use_after_free, detail, 0);
  learn_earlier_access(address, kNoThread, AccessKind::free);
  blame(address, size, kind, site);
  close_ending(culprit_signature());
}

[[gnu::noinline]] void found_race(Thread& self, const Race& race) {
  const std::uint64_t site = portable_address(race.site);
  const auto place = [&] { return place_of_racing_stack(race.site); };
  if (!run.rules.race_checks || passes_over_race(site, place)) {
    learn_racy_bytes(race.address, race.size);
    return note_racy_place(race.address);
  }
  if (!is_recording()) forget_racy_accesses();  // Its two sides say it all.
  current = &self;
  open_ending(Ending::data_race, "", 0);
  run.outcome.race_site = race_signature(site);
  learn_earlier_access(race.address, race.earlier_thread, race.earlier_kind);
  if (is_recording()) blame(race.address, race.size, race.kind, race.site);
  close_ending(place());
}

void found_by_sanitizer(Ending ending, const Access& access, const Access& earlier) {
  const std::uint64_t place = stack_signature(access.stack);
  if (ending == Ending::data_race && passes_over_race(place, [=] { return place; })) return;
  open_ending(ending, "", 0);
  if (ending == Ending::data_race) run.outcome.race_site = race_signature(place);
  learn_earlier_access(earlier.address, earlier.thread, earlier.kind);
  if (is_recording()) record_sanitizer_accesses(access, earlier);
  close_ending(place);
}

void begin_endings(const Plan& plan) {
  ignored_races = plan.ignored_races;
  races_to_skip = plan.races_to_skip;
  sought_race = plan.sought_race;
  forget_last_words();
}

[[gnu::noinline]] void show_stack_to_inspector(Thread& self) {
  if (&self == inspector) return;
  capture_stack(inspected_stack, self.pending.site);
  engine::switch_to(self, *inspector);
  die("a thread ran on after its schedule ended");
}

const Access& latest_culprit() { return culprit; }

}  // namespace poolcheck::scheduler
