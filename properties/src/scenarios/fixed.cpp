// The scenarios that every check starts with: the shutdown drill, and then the smallest scenario
// for each of the ways in which pools usually break.
#include <array>

#include "order.hpp"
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

template <Action kThen>
bool acts_on_a_backlog(Draft& draft) {
  return draft.add_all({kSlow, kSubmit, kSettle, {kThen}});
}

template <Body kBody>
bool task_does(Draft& draft) {
  return submit_and_wait(draft, {.body = kBody});
}

using Recipe = bool (*)(Draft&);
constexpr auto kRecipes = std::to_array<Recipe>({
    shutdown_drill,
    [](Draft& draft) { return draft.set_size(2), true; },
    [](Draft& draft) {
      return draft.add_all({kSubmit, kSubmit});
    },
    [](Draft& draft) { return submit_and_wait(draft) && submit_and_wait(draft); },
    [](Draft& draft) {
      return draft.add_all({kSubmit, kWait, kSubmit, kWait});
    },
    thread_creation_fails<2, 2>,
    close_lands_in_submit<2>,
    [](Draft& draft) { return draft.add({.throws = true}) && submit_and_wait(draft); },
    [](Draft& draft) {
      return draft.set_size(2), draft.add_all({kMeets, kSubmit, kMeets});
    },
    [](Draft& draft) {
      return draft.add_all({kSubmit, kRest});
    },
    [](Draft& draft) {
      return draft.add_all({kSubmit, by(1, kWait), kWait});
    },
    [](Draft& draft) {
      return draft.set_size(2), draft.add({.body = Body::submits_child, .slow = true});
    },
    [](Draft& draft) {
      draft.set_size(1, 1);
      return draft.add_all({kSlow, kSettle, kSubmit, kSubmit, kSubmit, kRest});
    },
    [](Draft& draft) {
      return draft.add_all({kSlow, by(1, kWait), call(Action::wait_idle_for, kShortDeadlineMs)});
    },
    [](Draft& draft) {
      return acts_on_a_backlog<Action::cancel>(draft) && draft.add({Action::drain});
    },
    [](Draft& draft) { return acts_on_a_backlog<Action::purge>(draft) && draft.add(kRest); },
    [](Draft& draft) {
      return draft.add_all({{Action::pause}, kSubmit, kRest, {Action::resume}}) &&
             draft.add_any({Action::await_end, Action::wait_idle}, {.argument = 1});
    },
    [](Draft& draft) {
      return draft.add_all({on_second_pool(kSubmit), on_second_pool({Action::destroy})}) &&
             submit_and_wait(draft);
    },
    [](Draft& draft) {
      draft.set_size(2);
      return draft.add_all({kSlow, kSlow, kSubmit, call(Action::resize, 1)});
    },
    [](Draft& draft) {
      const Operation stoppable{.action = Action::submit_stoppable, .slow = true};
      return draft.add_all({stoppable, kSettle, call(Action::request_stop, 0)});
    },
    [](Draft& draft) {
      draft.set_size(1, 1);
      return draft.add_all({kSlow, kSettle, kSubmit, call(Action::submit_for, kShortDeadlineMs)});
    },
    [](Draft& draft) { return draft.add({.copy_throws = true}) && draft.add(kWait); },
    [](Draft& draft) {
      return draft.set_faults({.spurious_wakes = true}) && draft.add_all({kSlow, kWait});
    },
    thread_creation_fails<1, 1>,
    thread_creation_fails<3, 3>,
    close_lands_in_submit<1>,
    close_lands_in_submit<3>,
    task_does<Body::submits_child>,
    task_does<Body::waits_for_child>,
    [](Draft& draft) { return draft.set_size(2), task_does<Body::submits_across>(draft); },
    [](Draft& draft) {
      return draft.add_all({{.body = Body::capture_submits}, kRest});
    },
    [](Draft& draft) { return draft.add({.body = Body::destroys_pool}); },
});

}  // namespace

std::size_t fixed_recipe_count() { return kRecipes.size(); }

bool follow_fixed_recipe(std::size_t number, Draft& draft) { return kRecipes.at(number)(draft); }

}  // namespace poolcheck::properties
