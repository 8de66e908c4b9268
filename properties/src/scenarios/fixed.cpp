// The scenarios that every check starts with: the shutdown drill, and then the smallest scenario
// for each of the ways in which pools usually break.
#include <array>

#include "order.hpp"
#include "poolcheck/properties/generate.hpp"
#include "scenarios/draft.hpp"

namespace poolcheck::properties {
namespace {

constexpr Operation kSubmit{};
constexpr Operation kSlow{.slow = true};
constexpr Operation kMeets{.body = Body::meets};
constexpr Operation kSettle{Action::settle};
constexpr Operation kWait{Action::wait_idle};
constexpr Operation kRest{Action::rest};

constexpr Operation by(std::uint8_t client, Operation operation) {
  operation.client = client;
  return operation;
}

constexpr Operation on_second_pool(Operation operation) {
  operation.pool = 1;
  return operation;
}

constexpr Operation call(Action action, std::uint16_t argument) {
  return {.action = action, .argument = argument};
}

// Submits a task and waits for it in the most direct way that the pool allows.
bool submit_and_wait(Draft& draft, const Operation& submit = kSubmit) {
  const Operation named{.pool = submit.pool, .argument = draft.next_index()};
  return draft.add(submit) && (draft.add_any({Action::get, Action::await_end}, named) ||
                               draft.add({Action::wait_idle, 0, submit.pool}));
}

bool shutdown_drill(Draft& draft) {
  draft.set_size(1, 1);
  draft.add_any({Action::submit_stoppable, Action::submit}, kSlow);
  draft.add_all({kSettle, kSubmit});
  draft.add_all({by(1, kSubmit), kSettle});
  if (draft.add_any({Action::cancel, Action::shutdown, Action::close, Action::drain})) {
    draft.add(kSubmit);
  }
  if (draft.pool().has(Member::drain) && draft.add_all({{Action::destroy},
                                                        on_second_pool(kSlow),
                                                        on_second_pool(kSubmit),
                                                        on_second_pool({Action::drain})})) {
    draft.add(on_second_pool(kSubmit));
  }
  return true;
}

template <std::uint16_t kWorkers, std::uint16_t kFailing>
bool thread_creation_fails(Draft& draft) {
  draft.set_size(kWorkers);
  if (!draft.set_faults({.failed_thread = kFailing})) return false;
  for (int task = 0; task < kWorkers; ++task) submit_and_wait(draft);
  return true;
}

template <std::uint8_t kBefore>
bool close_lands_in_submit(Draft& draft) {
  const Operation racing{.client = 1, .close_race = kBefore};
  for (const Action close : {Action::drain, Action::close, Action::shutdown, Action::cancel}) {
    if (draft.add_all({racing, {close}})) return true;
  }
  return false;
}

template <Action kFirst, Action kThen>
bool acts_on_a_backlog(Draft& draft) {
  return draft.add_all({kSlow, kSubmit, kSettle, {kFirst}, {kThen}});
}

template <Body kBody>
bool task_does(Draft& draft) {
  return submit_and_wait(draft, {.body = kBody});
}

bool submit_against_close(Draft& draft) {
  return draft.add(by(1, kSubmit)) &&
         draft.add_any({Action::drain, Action::close, Action::shutdown, Action::cancel});
}

bool meeting(Draft& draft) {
  draft.set_size(2);
  return draft.add_all({kSettle, kMeets, kMeets});
}

bool child_during_destruction(Draft& draft) {
  draft.set_size(2);
  return draft.add({.body = Body::submits_child, .slow = true});
}

template <std::uint16_t kCapacity>
bool overflow(Draft& draft) {
  draft.set_size(1, kCapacity);
  return draft.pool().contract.when_full != WhenFull::unbounded &&
         draft.add_all({kSlow, kSettle, kSubmit, kSubmit, kSubmit, kRest});
}

bool timed_beside_untimed_wait(Draft& draft) {
  return draft.add_all({kSlow, by(1, kWait), call(Action::wait_idle_for, kShortDeadlineMs)});
}

bool pause_and_resume(Draft& draft) {
  return draft.add_all({{Action::pause}, kSubmit, kRest, {Action::resume}}) &&
         draft.add_any({Action::await_end, Action::wait_idle}, {.argument = 1});
}

bool brief_pause(Draft& draft) {
  return draft.add_all({{Action::pause}, {Action::resume}}) && submit_and_wait(draft);
}

template <Action kDiscard>
bool discard_beside_waiter(Draft& draft) {
  return draft.add_all({kSubmit, by(1, kWait), {kDiscard}});
}

bool stalled_worker(Draft& draft) {
  draft.set_size(2);
  return draft.add_all({kMeets, kSubmit, kSubmit, kMeets});
}

bool resume_wakes_every_worker(Draft& draft) {
  draft.set_size(2);
  return draft.add_all({{Action::pause}, kMeets, kMeets, kSettle, {Action::resume}});
}

bool two_blocked_submitters(Draft& draft) {
  draft.set_size(1, 1);
  return draft.pool().contract.when_full == WhenFull::blocks &&
         draft.add_all({kSlow, kSubmit, by(1, kSubmit), by(2, kSubmit), kSettle}) &&
         draft.add_any({Action::drain, Action::close, Action::shutdown, Action::cancel});
}

bool second_pool_ends_first(Draft& draft) {
  return draft.add_all({on_second_pool(kSubmit), on_second_pool({Action::destroy})}) &&
         submit_and_wait(draft);
}

bool shrink_under_load(Draft& draft) {
  draft.set_size(2);
  return draft.add_all({kSlow, kSlow, kSubmit, call(Action::resize, 1)});
}

bool stop_running_task(Draft& draft) {
  const Operation stoppable{.action = Action::submit_stoppable, .slow = true};
  return draft.add_all({stoppable, kSettle, call(Action::request_stop, 0)});
}

bool timed_submit(Draft& draft) {
  draft.set_size(1, 1);
  return draft.add_all({kSlow, kSettle, kSubmit, call(Action::submit_for, kShortDeadlineMs)});
}

bool spurious_wake(Draft& draft) {
  return draft.set_faults({.spurious_wakes = true}) && draft.add_all({kSlow, kWait});
}

bool child_across_pools(Draft& draft) {
  draft.set_size(2);
  return task_does<Body::submits_across>(draft);
}

bool start_and_stop(Draft& draft) {
  draft.set_size(2);
  return true;
}

struct Recipe {
  std::string_view name;
  bool (*follow)(Draft&);  // False if the pool or the allowed faults leave nothing of it.
};

constexpr auto kRecipes = std::to_array<Recipe>({
    {"drill", shutdown_drill},
    {"start-and-stop", start_and_stop},
    {"backlog",
     [](Draft& draft) {
       return draft.add_all({kSubmit, kSubmit});
     }},
    {"round-trips", [](Draft& draft) { return submit_and_wait(draft) && submit_and_wait(draft); }},
    {"waits",
     [](Draft& draft) {
       return draft.add_all({kSubmit, kWait, kSubmit, kWait});
     }},
    {"second-thread-fails", thread_creation_fails<2, 2>},
    {"submit-against-close", submit_against_close},
    {"throw", [](Draft& draft) { return draft.add({.throws = true}) && submit_and_wait(draft); }},
    {"side-by-side", meeting},
    {"rest",
     [](Draft& draft) {
       return draft.add_all({kSubmit, kRest});
     }},
    {"two-waiters",
     [](Draft& draft) {
       return draft.add_all({kSubmit, by(1, kWait), kWait});
     }},
    {"child-during-destruction", child_during_destruction},
    {"overflow", overflow<1>},
    {"timed-wait", timed_beside_untimed_wait},
    {"cancel-then-drain", acts_on_a_backlog<Action::cancel, Action::drain>},
    {"purge", acts_on_a_backlog<Action::purge, Action::rest>},
    {"pause", pause_and_resume},
    {"two-pools", second_pool_ends_first},
    {"shrink", shrink_under_load},
    {"stop-request", stop_running_task},
    {"timed-submit", timed_submit},
    {"throwing-copy",
     [](Draft& draft) {
       return draft.add_all({{.copy_throws = true}, kWait});
     }},
    {"spurious-wake", spurious_wake},
    {"first-thread-fails", thread_creation_fails<1, 1>},
    {"third-thread-fails", thread_creation_fails<3, 3>},
    {"close-inside-submit", close_lands_in_submit<2>},
    {"close-late-inside-submit", close_lands_in_submit<3>},
    {"overflow-of-two", overflow<2>},
    {"brief-pause", brief_pause},
    {"purge-beside-waiter", discard_beside_waiter<Action::purge>},
    {"cancel-beside-waiter", discard_beside_waiter<Action::cancel>},
    {"stalled-worker", stalled_worker},
    {"resume-side-by-side", resume_wakes_every_worker},
    {"two-blocked-submitters", two_blocked_submitters},
    {"child", task_does<Body::submits_child>},
    {"nested-wait", task_does<Body::waits_for_child>},
    {"child-across-pools", child_across_pools},
    {"capture-submits", [](Draft& draft) { return draft.add({.body = Body::capture_submits}); }},
    {"destroy-from-task", [](Draft& draft) { return draft.add({.body = Body::destroys_pool}); }},
});

}  // namespace

std::uint64_t fixed_scenario_count() { return kRecipes.size(); }

std::string_view fixed_scenario_name(std::uint64_t number) { return kRecipes.at(number).name; }

std::optional<Scenario> fixed_scenario(const PoolDescription& pool, faults::KindSet allowed,
                                       std::uint64_t number) {
  Draft draft(pool, allowed);
  if (!kRecipes.at(number).follow(draft)) return std::nullopt;
  return draft.scenario();
}

}  // namespace poolcheck::properties
