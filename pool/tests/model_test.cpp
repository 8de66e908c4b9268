// A state-machine model of what the generic contract cannot express: priorities with ageing,
// tenants' quotas and turns, bytes, the drop policies, and a stop that reaches children.
//
// The pool has one worker and is kept paused. Each task pauses it again, so one resume runs one
// task, and the pool is as deterministic as the model.
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "gate.hpp"

namespace poolcheck {
namespace {

struct ModelTask {
  int priority = 0;
  std::uint64_t tenant = 0;
  std::size_t bytes = 0;
  bool has_child = false;
  int parent = -1;
  int arrival = 0;
  TaskStatus status = TaskStatus::queued;
};

// The rules as the manual gives them, on plain vectors. A task's id is its index.
struct Model {
  PoolOptions options;
  std::vector<ModelTask> tasks{};
  std::vector<int> queue{};  // By arrival. A cancelled task keeps its place until it is reached.
  std::deque<std::uint64_t> turns{};
  int arrivals = 0;

  std::uint64_t lane(const ModelTask& task) const { return options.tenant_quota ? task.tenant : 0; }

  std::size_t queued_in(std::uint64_t tenant) const {
    return std::count_if(queue.begin(), queue.end(),
                         [&](int id) { return lane(tasks[id]) == tenant; });
  }

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const int id : queue) sum += tasks[id].bytes;
    return options.max_bytes == kUnbounded ? 0 : sum;
  }

  std::optional<RefusalReason> lack(const ModelTask& task) const {
    if (task.bytes > options.max_bytes) return RefusalReason::too_large;
    if (options.tenant_quota && queued_in(task.tenant) >= options.tenant_quota) {
      return RefusalReason::tenant_full;
    }
    if (queue.size() >= options.capacity) return RefusalReason::queue_full;
    if (bytes() + task.bytes > options.max_bytes) return RefusalReason::bytes_full;
    return std::nullopt;
  }

  void remove(int id) {
    std::erase(queue, id);
    if (queued_in(lane(tasks[id])) == 0) std::erase(turns, lane(tasks[id]));
  }

  // -1 for the new task itself.
  int victim(const ModelTask& task, RefusalReason reason) const {
    int chosen = -1;
    for (const int id : queue) {
      if (reason == RefusalReason::tenant_full && tasks[id].tenant != task.tenant) continue;
      if (options.when_full == Overflow::drop_oldest) return id;
      if (options.when_full != Overflow::drop_lowest || tasks[id].priority >= task.priority)
        continue;
      if (chosen < 0 || tasks[id].priority <= tasks[chosen].priority) chosen = id;
    }
    return chosen;
  }

  std::optional<RefusalReason> submit(ModelTask task) {
    while (const auto reason = lack(task)) {
      if (reason == RefusalReason::too_large || options.when_full == Overflow::reject)
        return reason;
      const int id = victim(task, *reason);
      if (id < 0) {
        task.status = TaskStatus::cancelled;
        tasks.push_back(task);
        return std::nullopt;
      }
      tasks[id].status = TaskStatus::cancelled;
      remove(id);
    }
    if (queued_in(lane(task)) == 0) turns.push_back(lane(task));
    task.arrival = arrivals++;
    queue.push_back(static_cast<int>(tasks.size()));
    tasks.push_back(task);
    return std::nullopt;
  }

  int due(int id) const {
    const int ageing = options.order == QueueOrder::priority ? static_cast<int>(options.ageing) : 0;
    return tasks[id].arrival - tasks[id].priority * ageing;
  }

  // Returns the task that runs, or -1 if the queue holds only cancelled ones.
  int step() {
    while (!queue.empty()) {
      int next = -1;
      for (const int id : queue) {
        if (lane(tasks[id]) != turns.front()) continue;
        if (next < 0 || due(id) < due(next)) next = id;
      }
      turns.push_back(turns.front());
      turns.pop_front();
      remove(next);
      if (tasks[next].status == TaskStatus::cancelled) continue;
      tasks[next].status = TaskStatus::completed;
      if (tasks[next].has_child) submit(child_of(tasks[next], next));
      return next;
    }
    return -1;
  }

  static ModelTask child_of(ModelTask task, int id) {
    task.has_child = task.priority > 0;
    task.priority -= 1;
    task.parent = id;
    task.status = TaskStatus::queued;
    return task;
  }

  void cancel(int id) {
    if (tasks[id].status == TaskStatus::queued) tasks[id].status = TaskStatus::cancelled;
    for (int child = id + 1; child < static_cast<int>(tasks.size()); ++child) {
      if (tasks[child].parent == id) cancel(child);
    }
  }
};

struct Subject {
  Subject(PoolOptions options, bool policy_by_task)
      : own_policy(policy_by_task ? std::optional(std::exchange(options.when_full, Overflow::block))
                                  : std::nullopt),
        pool(std::move(options)) {
    pool.pause();
  }
  ~Subject() { pool.cancel(); }

  std::optional<RefusalReason> submit(const ModelTask& task) {
    const int id = static_cast<int>(futures.size());
    auto sent = pool.try_submit({.priority = task.priority,
                                 .tenant = task.tenant,
                                 .bytes = task.bytes,
                                 .when_full = own_policy},
                                [this, task, id](const std::stop_token& /*stoppable*/) {
                                  pool.pause();
                                  if (task.has_child) submit(Model::child_of(task, id));
                                  ran = id;
                                });
    if (sent) futures.push_back(std::move(sent.future));
    return refusal_reason(sent);
  }

  int step() {
    ran = -1;
    pool.resume();
    await_true([&] { return ran >= 0 || pool.wait_idle_for(std::chrono::seconds(0)); });
    pool.pause();
    await_true([&] { return pool.stats().active == 0; });
    return ran;
  }

  void cancel(int id) { futures[id].cancel(); }

  const std::optional<Overflow> own_policy;
  std::vector<Future<void>> futures;
  std::atomic<int> ran = -1;
  ThreadPool pool;
};

int pick(int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high + 1)); }

// Makes a move on both, then compares all that can be seen.
struct Move : rc::state::Command<Model, Subject> {
  enum Kind { submit, step, cancel };

  explicit Move(const Model& model)
      : kind(static_cast<Kind>(std::max(0, pick(-3, model.tasks.empty() ? submit : cancel)))),
        task{pick(-1, 2), static_cast<std::uint64_t>(pick(0, 2)),
             static_cast<std::size_t>(pick(0, 9)), pick(0, 1) == 1},
        target(kind == cancel ? pick(0, static_cast<int>(model.tasks.size()) - 1) : -1) {}

  // The same code drives both. Returns what the move answered.
  template <class Machine>
  int perform(Machine& machine) const {
    if (kind == step) return machine.step();
    if (kind == submit) {
      const std::optional<RefusalReason> refusal = machine.submit(task);
      return refusal ? static_cast<int>(*refusal) : -1;
    }
    machine.cancel(target);
    return -1;
  }

  void checkPreconditions(const Model& model) const override {
    RC_PRE(target < static_cast<int>(model.tasks.size()));
  }
  void apply(Model& model) const override { perform(model); }

  void run(const Model& before, Subject& subject) const override {
    Model model = before;
    RC_ASSERT(perform(subject) == perform(model));
    RC_ASSERT(subject.pool.stats().queue.size == model.queue.size());
    RC_ASSERT(subject.pool.stats().queue.bytes == model.bytes());
    RC_ASSERT(subject.futures.size() == model.tasks.size());
    for (std::size_t id = 0; id < model.tasks.size(); ++id) {
      RC_ASSERT(static_cast<int>(subject.futures[id].status()) ==
                static_cast<int>(model.tasks[id].status));
    }
  }

  void show(std::ostream& out) const override {
    if (kind == submit) {
      out << "submit priority " << task.priority << ", tenant " << task.tenant << ", " << task.bytes
          << " bytes" << (task.has_child ? ", with a child" : "");
    } else {
      out << (kind == step ? "step" : "cancel " + std::to_string(target));
    }
  }

  Kind kind;
  ModelTask task;
  int target;
};

void pool_follows_model() {
  const Model model{{.workers = 1,
                     .capacity = static_cast<std::size_t>(pick(1, 8)),
                     .when_full = *rc::gen::element(Overflow::reject, Overflow::drop_newest,
                                                    Overflow::drop_oldest, Overflow::drop_lowest),
                     .order = pick(0, 1) == 0 ? QueueOrder::fifo : QueueOrder::priority,
                     .ageing = static_cast<std::uint32_t>(pick(0, 4)),
                     .tenant_quota = static_cast<std::size_t>(std::max(0, pick(-2, 3))),
                     .max_bytes = pick(0, 1) == 0 ? kUnbounded : pick(7, 30),
                     .spin = 0}};
  Subject subject(model.options, pick(0, 1) == 1);
  rc::state::check(model, subject, rc::state::gen::execOneOfWithArgs<Move>());
}

TEST(PoolModel, OrderRoomAndCancellationFollowTheRules) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(pool_follows_model));
}

}  // namespace
}  // namespace poolcheck
