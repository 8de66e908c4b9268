// Random scenarios. Each first picks which features it will use at all, since a bug in one feature
// shows sooner where the others stay out of its way. Operations that would be illegal are dropped.
#include <rapidcheck.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "order.hpp"
#include "scenarios/draft.hpp"

namespace poolcheck::properties {
namespace {

// These work only inside rc::gen::exec.
int between(int low, int high) { return *rc::gen::inRange(low, high + 1); }
bool percent(int chance) { return between(0, 99) < chance; }

template <class Choices>
auto weighted(const Choices& choices) {
  int total = 0;
  for (const auto& choice : choices) total += choice.first;
  int left = between(0, total - 1);
  return std::find_if(choices.begin(), choices.end(),
                      [&](const auto& choice) { return (left -= choice.first) < 0; })
      ->second;
}

std::uint16_t weighted_number(std::initializer_list<std::pair<int, std::uint16_t>> choices) {
  return weighted(choices);
}

class Improviser {
 public:
  Improviser(Draft& draft, const Appetite& appetite) : draft_(draft) {
    length_ = between(appetite.min_operations, appetite.max_operations);
    clients_ = std::max<int>(appetite.min_clients, weighted_number({{4, 1}, {5, 2}, {2, 3}}));
    choose_setup();
    choose_faults();
    choose_features();
  }

  void write() {
    for (int tries = 0; tries < 3 * length_ && draft_.next_index() < length_; ++tries) {
      add(weighted(actions_));
    }
    if (percent(45)) {
      close();
      for (int more = between(0, 2); more > 0; --more)
        percent(30) ? close() : add(weighted(actions_));
    }
    if (percent(20)) draft_.add({.action = Action::rest, .pool = pick_pool()});
    if (draft_.pool().contract.destroy_from_task && percent(10)) {
      const Operation destroys{.body = Body::destroys_pool};
      if (!draft_.add(destroys)) draft_.add_all({{Action::join}, destroys});
    }
  }

 private:
  void choose_setup() {
    const std::uint16_t workers = weighted_number({{8, 1}, {9, 2}, {3, 3}, {1, 4}});
    draft_.set_size(workers, weighted_number({{4, 1}, {3, 2}, {1, 3}, {5, kRoomyCapacity}}));
    Scenario& scenario = draft_.scenario();
    two_pools_ = draft_.pool().contract.multiple_pools && percent(8);
    if (two_pools_) scenario.second_pool_workers = weighted_number({{3, 1}, {1, 2}});
    if (draft_.pool().contract.elastic) {
      scenario.extra_workers = weighted_number({{2, 0}, {2, 1}, {1, 2}});
      scenario.keep_alive_ms = weighted_number({{3, 1}, {1, 1000}});
    }
  }

  bool wants(faults::Kind kind, int chance) const { return draft_.allows(kind) && percent(chance); }

  void choose_faults() {
    using faults::Kind;
    const int workers = draft_.scenario().workers;
    faults::Plan plan;
    plan.spurious_wakes = wants(Kind::spurious_wake, 20);
    plan.early_timeouts = wants(Kind::timeout, 25) && !draft_.pool().contract.own_deadlines;
    if (wants(Kind::stall, 12)) {
      plan.stalled_worker = between(1, workers);
      plan.stall_before = between(1, percent(70) ? 12 : 60);
    }
    if (wants(Kind::thread_create, 5)) plan.failed_thread = between(1, workers + 1);
    if (wants(Kind::alloc, 25)) plan.failed_allocation = between(1, percent(70) ? 16 : 60);
    draft_.set_faults(plan);
    // An exception costs as much as a whole schedule, so few scenarios have any.
    throwing_ = wants(Kind::throws, 12);
  }

  void choose_features() {
    const PoolDescription& pool = draft_.pool();
    const auto offer = [&](bool available, int chance, int weight, Action action) {
      if (available && percent(chance)) actions_.emplace_back(weight, action);
    };
    actions_ = {{10, Action::submit}};
    offer(pool.has(Member::submit_for), 30, 5, Action::submit_for);
    if (pool.has(Member::submit_stoppable) && percent(30)) {
      actions_.insert(actions_.end(), {{6, Action::submit_stoppable}, {5, Action::request_stop}});
    }
    offer(pool.has(Member::future), 40, 4, Action::get);
    offer(true, 15, 2, Action::await_start);
    offer(true, 35, 4, Action::await_end);
    offer(pool.has(Member::wait_idle), 55, 5, Action::wait_idle);
    offer(pool.has(Member::wait_idle_for), 30, 4, Action::wait_idle_for);
    offer(pool.has(Member::purge), 20, 3, Action::purge);
    offer(pool.has(Member::pause), 25, 6, Action::pause);
    offer(pool.has(Member::resize), 20, 3, Action::resize);
    offer(true, 40, 3, Action::settle);
    offer(true, 8, 1, Action::rest);
    offer(two_pools_, 60, 2, Action::destroy);
    slow_percent_ = weighted_number({{4, 0}, {3, 25}, {2, 70}});
    special_percent_ = weighted_number({{6, 0}, {3, 35}});
  }

  std::uint8_t pick_pool() const { return two_pools_ && percent(40) ? 1 : 0; }

  // Clients end at a join, and others take their place.
  std::uint8_t pick_client() const {
    const int client = between(0, clients_ - 1);
    return client == 0 ? 0 : retired_ + client;
  }

  Operation pick_submit(Action action) const {
    Operation submit{.action = action, .client = pick_client(), .pool = pick_pool()};
    submit.slow = slow_percent_ != 0 && percent(slow_percent_);
    submit.throws = throwing_ && percent(35);
    submit.copy_throws = throwing_ && !submit.throws && percent(25);
    if (action == Action::submit_for) submit.argument = pick_deadline();
    if (special_percent_ != 0 && percent(special_percent_)) submit.body = pick_body();
    return submit;
  }

  Body pick_body() const {
    const Contract& contract = draft_.pool().contract;
    return weighted(std::to_array<std::pair<int, Body>>({
        {5, Body::submits_child},
        {3, Body::meets},
        {contract.nested_wait ? 4 : 0, Body::waits_for_child},
        {contract.reentrant_captures ? 3 : 0, Body::capture_submits},
        {two_pools_ ? 5 : 0, Body::submits_across},
    }));
  }

  static std::uint16_t pick_deadline() {
    return weighted_number({{1, 0}, {5, kShortDeadlineMs}, {2, kLongDeadlineMs}});
  }

  void add_submit(Operation submit) {
    if (submit.body == Body::meets) {
      submit.client = 0;
      for (int count = between(2, 4); count > 0; --count) {
        if (!draft_.add(submit)) break;
        if (percent(25)) draft_.add({.pool = submit.pool});
      }
    } else if (!draft_.add(submit)) {
      draft_.add({.client = submit.client, .pool = submit.pool, .slow = submit.slow});
    }
  }

  // Recent submits are likelier to be still under way.
  void add_naming(Action action) {
    const auto operations = draft_.scenario().operations();
    int to_skip = weighted_number({{3, 0}, {1, 1}, {1, 2}});
    for (auto index = static_cast<std::uint16_t>(operations.size()); index-- > 0;) {
      const Operation& named = operations[index];
      if (!is_submit(named.action) || to_skip-- > 0) continue;
      draft_.add({.action = action, .client = named.client, .pool = named.pool, .argument = index});
      return;
    }
  }

  void add(Action action) {
    if (is_submit(action)) return add_submit(pick_submit(action));
    if (names_a_submit(action)) return add_naming(action);
    Operation operation{.action = action, .client = pick_client(), .pool = pick_pool()};
    if (action == Action::wait_idle_for) operation.argument = pick_deadline();
    if (action == Action::resize) operation.argument = between(1, 3);
    if (action == Action::pause) return toggle_pause(operation);
    if (joins_clients(action)) operation.client = 0;
    if (draft_.add(operation) && joins_clients(action)) retired_ += clients_ - 1;
  }

  // One client does all the pausing. Once a pause has its resume, others may block on the pool.
  void toggle_pause(Operation operation) {
    if (pauser_) operation.client = *pauser_;
    if (draft_.add(operation)) {
      pauser_ = operation.client;
      return;
    }
    if (percent(40)) draft_.add({Action::settle, operation.client});
    operation.action = Action::resume;
    draft_.add(operation);
  }

  void close() {
    const auto weight = [&](Member member) { return draft_.pool().has(member) ? 100 : 0; };
    const Operation closer{.action = weighted(std::to_array<std::pair<int, Action>>({
                               {weight(Member::drain), Action::drain},
                               {weight(Member::cancel), Action::cancel},
                               {weight(Member::shutdown), Action::shutdown},
                               {weight(Member::close), Action::close},
                               {1, Action::settle},
                           })),
                           .client = pick_client(),
                           .pool = pick_pool()};
    if (wants(faults::Kind::close_race, 35)) {
      Operation racing = pick_submit(Action::submit);
      racing.client = closer.client == 0 ? retired_ + 1 : 0;
      racing.close_race = between(1, percent(70) ? 6 : 20);
      if (draft_.add_all({racing, closer})) return;
    }
    if (percent(30)) draft_.add({Action::settle, closer.client});
    if (!draft_.add(closer) && draft_.pool().contract.after_close >= AfterClose::restarts) {
      draft_.add_all({{Action::join}, {closer.action, 0, closer.pool}});
    }
  }

  Draft& draft_;
  std::vector<std::pair<int, Action>> actions_;
  std::optional<std::uint8_t> pauser_;
  int length_ = 0;
  int clients_ = 1;
  int retired_ = 0;
  int slow_percent_ = 0;
  int special_percent_ = 0;
  bool two_pools_ = false;
  bool throwing_ = false;
};

}  // namespace

void fill_at_random(Draft& draft, const Appetite& appetite, std::uint64_t seed,
                    std::uint64_t number) {
  // Shrinking is by smaller_scenarios(), which also serves scenarios that were read from a file.
  const rc::Gen<bool> writer = rc::gen::exec([&] {
    Improviser(draft, appetite).write();
    return true;
  });
  writer(rc::Random({seed, number, 0, 0}), rc::kNominalSize).value();
}

}  // namespace poolcheck::properties
