#include <gtest/gtest.h>

#include <atomic>
#include <climits>
#include <functional>
#include <vector>

#include "gate.hpp"
#include "poolcheck/parallel.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

int fibonacci_by_futures(ThreadPool& pool, int n) {
  if (n < 2) return n;
  auto left = pool.submit(fibonacci_by_futures, std::ref(pool), n - 1);
  return fibonacci_by_futures(pool, n - 2) + left.get();
}

int fibonacci_by_invoke(ThreadPool& pool, int n) {
  if (n < 2) return n;
  int left = 0;
  int right = 0;
  parallel_invoke(
      pool, [&] { left = fibonacci_by_invoke(pool, n - 1); },
      [&] { right = fibonacci_by_invoke(pool, n - 2); });
  return left + right;
}

TEST(PoolNesting, ForkJoinWorksWithAnyWorkersAndQueue) {
  for (const PoolOptions& options :
       {PoolOptions{.workers = 1}, PoolOptions{.workers = 1, .capacity = 1},
        PoolOptions{.workers = 4, .capacity = 2},
        PoolOptions{.workers = 1, .capacity = 32, .when_full = Overflow::reject},
        PoolOptions{.workers = 2, .order = QueueOrder::priority}}) {
    ThreadPool pool(options);
    EXPECT_EQ(pool.submit(fibonacci_by_futures, std::ref(pool), 18).get(), 2584);
    pool.wait_idle();
    EXPECT_EQ(pool.stats().completed, 4181U);
    EXPECT_EQ(pool.submit(fibonacci_by_invoke, std::ref(pool), 18).get(), 2584);
  }
}

TEST(PoolNesting, WaitingForAContinuationRunsItsTask) {
  ThreadPool pool({.workers = 1});
  EXPECT_EQ(pool.submit([&] { return pool.submit(nothing).then([] { return 5; }).get(); }).get(),
            5);
}

TEST(PoolNesting, AWaitingTaskRespectsAPause) {
  ThreadPool pool({.workers = 1});
  auto parent = pool.submit([&] {
    pool.pause();
    pool.submit(nothing).get();
  });
  EXPECT_EQ(parent.wait_for(5ms), std::future_status::timeout);
  await_true(
      [&] { return parent.status() == TaskStatus::running && pool.stats().queue.size == 1; });
  pool.resume();
  parent.get();
}

TEST(PoolNesting, ATaskThatKeepsPostingItselfDoesNotStarveAFullQueue) {
  ThreadPool pool({.workers = 1, .capacity = 1});
  bool done = false;
  std::function<void()> again = [&] {
    if (!done) pool.post(std::ref(again));
  };
  pool.post([&] {
    pool.post([&] { done = true; });
    again();
  });
  pool.wait_idle();
  EXPECT_TRUE(done);
}

TEST(PoolNesting, TasksMayWaitForIdleTogether) {
  ThreadPool pool({.workers = 2});
  const auto spawn_and_wait = [&] {
    const auto child = pool.submit(nothing);
    pool.wait_idle();
    return child.ready();
  };
  auto first = pool.submit(spawn_and_wait);
  EXPECT_TRUE(pool.submit(spawn_and_wait).get());
  EXPECT_TRUE(first.get());
}

TEST(PoolNesting, ParallelForVisitsEachIndexOnceInAnyPoolState) {
  for (const auto prepare : {&ThreadPool::resume, &ThreadPool::pause, &ThreadPool::cancel}) {
    ThreadPool pool({.workers = 3, .capacity = 1});
    (pool.*prepare)();
    for (const int length : {0, 1, 47, 48, 49, 1000}) {
      std::vector<int> visits(length);
      parallel_for(pool, -5, length - 5, [&](int i) { ++visits[i + 5]; });
      EXPECT_EQ(visits, std::vector<int>(length, 1));
    }
  }
}

TEST(PoolNesting, FinishedLoopsLeaveRoomForTasksAndNoDeadLetters) {
  for (const bool paused : {true, false}) {
    int dead_letters = 0;
    ThreadPool pool(
        {.workers = 3, .capacity = 8, .on_dropped = [&](DeadLetter) { ++dead_letters; }});
    const Gate gate;
    gate.occupy(pool, 3);
    if (paused) pool.pause();
    for (int loop = 0; loop < 20; ++loop) parallel_for(pool, 0, 10, [](int /*index*/) {});
    const int room = paused ? 8 : 5;
    for (int task = 0; task < room; ++task) EXPECT_TRUE(pool.try_post(nothing));
    EXPECT_EQ(pool.purge(), room);
    EXPECT_EQ(dead_letters, room);
    EXPECT_EQ(pool.stats().refused, 0);
  }
}

TEST(PoolNesting, HelpersTakeNoQuotaAndNeverTheOnlyPlaceOfABusyPool) {
  for (const PoolOptions& options :
       {PoolOptions{.workers = 3, .tenant_quota = 1}, PoolOptions{.workers = 3, .capacity = 1}}) {
    ThreadPool pool(options);
    const Gate gate;
    gate.occupy(pool, 3);
    parallel_for(pool, 0, 10, [](int /*index*/) {});
    EXPECT_TRUE(pool.try_post(nothing));
  }
}

TEST(PoolNesting, AStopEndsAForkBetweenItsHalves) {
  ThreadPool pool({.workers = 1});
  std::stop_source stop;
  auto fork = pool.submit({.stop = stop.get_token()}, [&] {
    parallel_invoke(
        pool, [&] { stop.request_stop(); }, [] { ADD_FAILURE(); });
  });
  EXPECT_EQ(cancel_reason(fork), CancelReason::stop_requested);
}

TEST(PoolNesting, ALoopOnAnotherPoolStopsWithItsCaller) {
  ThreadPool callers({.workers = 1});
  ThreadPool helpers({.workers = 2});
  std::stop_source stop;
  const Gate gate;
  std::atomic<int> parts = 0;
  auto loop = callers.submit({.stop = stop.get_token()}, [&] {
    parallel_for(helpers, 0, 32, [&](int /*index*/) {
      ++parts;
      gate.task()();
    });
  });
  gate.await_arrivals(2);
  stop.request_stop();
  gate.open();
  EXPECT_EQ(cancel_reason(loop), CancelReason::stop_requested);
  EXPECT_EQ(parts, 2);
}

TEST(PoolNesting, ALoopGetsHelpOnceThePoolResumes) {
  ThreadPool pool({.workers = 2});
  pool.pause();
  std::atomic<bool> helped = false;
  parallel_for(pool, 0, 3, [&](int i) {
    if (i == 0) pool.resume();
    if (i == 1) await_true([&] { return helped.load(); });
    if (i == 2) helped = true;
  });
  EXPECT_TRUE(helped);
}

TEST(PoolNesting, ParallelForSpansItsWholeIndexType) {
  ThreadPool pool({.workers = 2});
  std::atomic<int> sum = 0;
  parallel_for<short>(pool, SHRT_MIN, SHRT_MAX, [&](short i) { sum += i; });
  EXPECT_EQ(sum, SHRT_MIN - SHRT_MAX);
}

TEST(PoolNesting, ParallelForHandsTheRestToWhoeverIsFree) {
  ThreadPool pool({.workers = 2});
  std::atomic<int> others = 0;
  parallel_for(pool, 0, 32, [&](int i) {
    i == 0 ? await_true([&] { return others == 31; }) : static_cast<void>(++others);
  });
  EXPECT_EQ(others, 31);
}

TEST(PoolNesting, ParallelForEndsEarlyOnAThrowOrAStop) {
  ThreadPool pool({.workers = 1});
  int calls = 0;
  const auto fail = [&](int /*index*/) {
    ++calls;
    throw std::range_error("no");
  };
  EXPECT_THROW(parallel_for(pool, 0, 100, fail), std::range_error);
  EXPECT_EQ(calls, 1);

  std::stop_source stop;
  auto stopped = pool.submit({.stop = stop.get_token()}, [&] {
    stop.request_stop();
    parallel_for(pool, 0, 100, fail);
  });
  EXPECT_EQ(cancel_reason(stopped), CancelReason::stop_requested);
}

}  // namespace
}  // namespace poolcheck
