// Promises of the pool that no adapter can express, for `poolcheck run`. POOL_CASE names the one to
// test, so that the program is compiled once. A schedule fails if it aborts, hangs or races.
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string_view>
#include <thread>

#include "poolcheck/parallel.hpp"
#include "poolcheck/thread_pool.hpp"

#define EXPECT(...) \
  ((__VA_ARGS__) ? void() : (std::fprintf(stderr, "not true: %s\n", #__VA_ARGS__), std::abort()))

namespace {

using namespace poolcheck;

void nothing() {}

void expect_balanced(ThreadPool& pool) {
  pool.drain();
  const PoolStats stats = pool.stats();
  EXPECT(stats.submitted == stats.completed + stats.failed + stats.cancelled + stats.dropped);
  EXPECT(stats.queue.size == 0 && stats.queue.bytes == 0);
}

// Ends only when stopped.
void await_stop(const std::stop_token& /*stoppable*/) {
  this_task::sleep_for(std::chrono::hours::max());
}

void stop_reaches_grandchildren() {
  ThreadPool pool({.workers = 2, .spin = 1});
  auto root = pool.submit(
      [&](const std::stop_token& /*stoppable*/) { pool.submit([&] { pool.post(await_stop); }); });
  root.cancel();
  pool.wait_idle();
  expect_balanced(pool);
}

void cancel_races_the_start() {
  ThreadPool pool({.workers = 1, .spin = 1});
  const auto ran = std::make_shared<int>(0);
  std::stop_source stop;
  auto future = pool.submit({.stop = stop.get_token()}, [ran] { ++*ran; });
  std::jthread other([&] { stop.request_stop(); });
  const bool in_time = future.cancel();
  future.wait();
  EXPECT(*ran == (future.status() == TaskStatus::completed ? 1 : 0));
  EXPECT(!in_time || *ran == 0);
  future = {};
  expect_balanced(pool);
  EXPECT(ran.use_count() == 1);
}

void continuation_races_the_result() {
  ThreadPool pool({.workers = 1, .spin = 1});
  int value = 0;
  std::jthread canceller;
  auto first = pool.submit([&] { value = 1; });
  canceller = std::jthread([&] { pool.purge(); });
  auto last = first.then([&] { return value + 1; }).finally([](Future<int> done) {
    return done.status() == TaskStatus::cancelled ? 0 : done.get();
  });
  const int result = last.get();
  EXPECT(result == 2 * value);
}

void limits_hold_under_contention() {
  ThreadPool pool({.workers = 1, .capacity = 3, .tenant_quota = 1, .max_bytes = 10, .spin = 1});
  const auto produce = [&](std::uint64_t tenant, std::size_t bytes) {
    for (int i = 0; i < 2; ++i) {
      pool.post({.tenant = tenant, .bytes = bytes}, [&] {
        const QueueState queue = pool.stats().queue;
        EXPECT(queue.bytes <= 10 && queue.size <= 2);
      });
    }
  };
  {
    const std::jthread one(produce, 1, 7);
    const std::jthread two(produce, 2, 4);
    produce(2, 3);
  }
  expect_balanced(pool);
  EXPECT(pool.stats().completed == 6);
}

void highest_priority_is_never_dropped() {
  std::atomic<std::uint64_t> letters = 0;
  ThreadPool pool({.workers = 1,
                   .capacity = 1,
                   .when_full = Overflow::drop_lowest,
                   .order = QueueOrder::priority,
                   .on_dropped = [&](DeadLetter /*letter*/) { ++letters; },
                   .spin = 1});
  std::jthread low([&] {
    for (int i = 0; i < 3; ++i) pool.post({.priority = i}, nothing);
  });
  pool.submit({.priority = 5}, nothing).get();
  low.join();
  expect_balanced(pool);
  EXPECT(pool.stats().dropped == letters);
}

void the_ring_drops_its_lowest_while_it_moves() {
  ThreadPool pool({.workers = 1, .capacity = 2, .spin = 1});
  const auto offer = [&](int priority, auto task) {
    return pool.submit({.priority = priority, .when_full = Overflow::drop_lowest}, task);
  };
  std::jthread low([&] {
    for (int i = 0; i < 3; ++i) offer(i, nothing);
  });
  int last = 0;
  auto first = offer(5, [&] { last = 1; });
  auto second = offer(5, [&] { last = 2; });
  first.get();
  second.get();
  EXPECT(last == 2);
  offer(5, nothing).get();  // Into a slot whose priority the other thread may have read.
  low.join();
  expect_balanced(pool);
}

// The queue is long enough for a blocked submitter to wait until half of it is free.
void a_long_queue_wakes_its_submitter() {
  ThreadPool pool({.workers = 1, .capacity = 16, .spin = 2});
  pool.pause();
  int ran = 0;
  const auto bump = [&] { ++ran; };
  for (int i = 0; i < 16; ++i) pool.post(bump);
  pool.resume();
  pool.post(bump);
  pool.wait_idle();
  EXPECT(ran == 17);
}

void a_blocked_worker_is_replaced() {
  ThreadPool pool({.workers = 1, .spin = 1});
  std::stop_source released;
  auto blocked = pool.submit({.stop = released.get_token()}, [] {
    const BlockingRegion region;
    await_stop({});
  });
  pool.post([&] { released.request_stop(); });
  expect_balanced(pool);
  EXPECT(blocked.status() == TaskStatus::completed);
}

void nested_loops_visit_every_index() {
  ThreadPool pool({.workers = 2, .capacity = 1, .spin = 1});
  int visits[4] = {};
  const std::jthread closer([&] { pool.close(); });
  parallel_for(pool, 0, 2, [&](int i) {
    parallel_invoke(
        pool, [&] { ++visits[2 * i]; }, [&] { ++visits[2 * i + 1]; });
  });
  for (const int count : visits) EXPECT(count == 1);
}

void a_long_loop_rallies_its_helpers() {
  ThreadPool pool({.workers = 3, .spin = 1});
  int visits[3] = {};
  parallel_for(pool, 0, 3, [&](int i) {
    this_task::sleep_for(std::chrono::milliseconds(1));
    ++visits[i];
  });
  for (const int count : visits) EXPECT(count == 1);
  expect_balanced(pool);
}

// No keep-alive ends, so that none can make up for a lost wake-up.
void a_loop_on_an_elastic_pool_survives_a_pause() {
  ThreadPool pool({.workers = 3,
                   .capacity = 1,
                   .max_workers = 4,
                   .keep_alive = std::chrono::milliseconds::max(),
                   .lazy_start = true,
                   .spin = 0});
  const std::jthread other([&] {
    pool.pause();
    pool.resume();
  });
  int visits[3] = {};
  parallel_for(pool, 0, 3, [&](int i) { ++visits[i]; });
  for (const int count : visits) EXPECT(count == 1);
  pool.post(nothing);
  pool.submit(nothing).get();
}

void an_outside_loop_outlives_a_cancel() {
  ThreadPool pool({.workers = 3, .spin = 1});
  const std::jthread canceller([&] { pool.cancel(); });
  int visits[4] = {};
  parallel_for(pool, 0, 2, [&](int i) {
    parallel_invoke(
        pool, [&] { ++visits[2 * i]; }, [&] { ++visits[2 * i + 1]; });
  });
  for (const int count : visits) EXPECT(count == 1);
  expect_balanced(pool);
}

void a_waiting_parent_survives_pause_and_cancel() {
  ThreadPool pool({.workers = 2, .capacity = 1, .spin = 1});
  auto parent = pool.submit([&] {
    auto child = pool.submit(nothing);
    pool.submit(nothing).wait();
    child.wait();
  });
  pool.pause();
  std::jthread resumer([&] { pool.resume(); });
  pool.drain_for(std::chrono::seconds(0));
  EXPECT(parent.ready());
  expect_balanced(pool);
}

void a_task_destroys_the_pool_under_its_submitter() {
  auto* pool = new ThreadPool({.workers = 2, .spin = 1});
  int ran = 0;
  pool->post([&] { ++ran; });
  auto destroyer = pool->submit([&] {
    delete pool;
    return ran;
  });
  EXPECT(destroyer.get() == 1);
}

void tasks_wait_for_idle_together() {
  ThreadPool pool({.workers = 2, .spin = 1});
  const auto spawn_and_wait = [&] {
    int ran = 0;
    pool.post([&] { ++ran; });
    pool.wait_idle();
    EXPECT(ran == 1);
  };
  pool.post(spawn_and_wait);
  pool.post([&] { pool.submit(spawn_and_wait).get(); });
  pool.wait_idle();
}

void deep_caller_runs_spills_and_races_a_cancel() {
  ThreadPool pool({.workers = 1, .capacity = 1, .spin = 1});
  std::atomic<int> left = 35;
  std::function<void()> again = [&] {
    if (--left > 0)
      static_cast<void>(pool.try_post({.when_full = Overflow::caller_runs}, std::ref(again)));
  };
  pool.pause();
  pool.post(nothing);
  std::jthread ender([&] {
    pool.resume();
    pool.cancel();
  });
  again();
  ender.join();
  expect_balanced(pool);
}

int fibonacci(ThreadPool& pool, int n) {
  if (n < 2) return n;
  auto left = pool.submit(fibonacci, std::ref(pool), n - 1);
  const int right = fibonacci(pool, n - 2);
  return left.get() + right;
}

void forks_are_stolen_from_places_in_use() {
  ThreadPool pool({.workers = 2, .capacity = 3, .spin = 1});
  EXPECT(pool.submit(fibonacci, std::ref(pool), 5).get() == 5);
  expect_balanced(pool);
  EXPECT(pool.stats().completed == 8);
}

void forks_race_a_pause_a_purge_and_a_cancel() {
  // A child runs once: on the worker, or as a dead letter.
  std::atomic<int> ran = 0;
  int accepted = 0;
  ThreadPool pool({.workers = 1, .on_dropped = [](DeadLetter letter) { letter(); }, .spin = 1});
  auto parent = pool.submit([&] {
    while (accepted < 3) {
      const auto child = pool.try_submit([&] { ++ran; });
      if (!child) break;
      ++accepted;
      child.future.wait();
    }
  });
  pool.pause();
  pool.resume();
  pool.purge();
  pool.cancel();
  EXPECT(parent.ready() && ran == accepted);
  expect_balanced(pool);
}

void a_fork_stays_behind_an_earlier_task() {
  ThreadPool pool({.workers = 1, .spin = 1});
  std::atomic<bool> posted = false;
  bool posted_ran = false;
  auto parent = pool.submit([&] {
    pool.submit(nothing).get();
    pool.submit(nothing).get();
    return pool.submit([&, later = posted.load()] { return posted_ran || !later; });
  });
  pool.post([&] { posted_ran = true; });
  posted = true;
  EXPECT(parent.get().get());
}

// Where there is no futex, this is what every wait sleeps on.
void the_standard_wait_word_loses_no_wake_up() {
  pool::StandardWaitWord word{};
  const auto await_change = [&](const pool::Deadline& deadline) {
    while (word.load() == 0) word.sleep(0, deadline);
  };
  const std::jthread untimed(await_change, std::nullopt);
  const std::jthread timed(await_change, pool::Clock::now() + std::chrono::hours(1));
  word.store(1);
  word.wake_all();
}

struct Case {
  std::string_view name;
  void (*run)();
};

#define CASE(NAME) \
  Case { #NAME, NAME }
constexpr Case kCases[] = {
    CASE(stop_reaches_grandchildren),
    CASE(cancel_races_the_start),
    CASE(continuation_races_the_result),
    CASE(limits_hold_under_contention),
    CASE(highest_priority_is_never_dropped),
    CASE(the_ring_drops_its_lowest_while_it_moves),
    CASE(a_long_queue_wakes_its_submitter),
    CASE(a_blocked_worker_is_replaced),
    CASE(nested_loops_visit_every_index),
    CASE(a_long_loop_rallies_its_helpers),
    CASE(a_loop_on_an_elastic_pool_survives_a_pause),
    CASE(an_outside_loop_outlives_a_cancel),
    CASE(a_waiting_parent_survives_pause_and_cancel),
    CASE(a_task_destroys_the_pool_under_its_submitter),
    CASE(tasks_wait_for_idle_together),
    CASE(deep_caller_runs_spills_and_races_a_cancel),
    CASE(forks_are_stolen_from_places_in_use),
    CASE(forks_race_a_pause_a_purge_and_a_cancel),
    CASE(a_fork_stays_behind_an_earlier_task),
    CASE(the_standard_wait_word_loses_no_wake_up),
};

}  // namespace

int main() {
  const char* wanted = std::getenv("POOL_CASE");
  for (const Case& one : kCases) {
    if (wanted != nullptr && one.name == wanted) {
      one.run();
      return 0;
    }
  }
  std::fputs("set POOL_CASE to the name of a case\n", stderr);
  return 2;
}
