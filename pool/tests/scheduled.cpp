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
    CASE(a_long_queue_wakes_its_submitter),
    CASE(a_blocked_worker_is_replaced),
    CASE(nested_loops_visit_every_index),
    CASE(a_waiting_parent_survives_pause_and_cancel),
    CASE(a_task_destroys_the_pool_under_its_submitter),
    CASE(tasks_wait_for_idle_together),
    CASE(deep_caller_runs_spills_and_races_a_cancel),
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
