#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <memory>
#include <vector>

#include "gate.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

TEST(PoolLifecycle, TheDestructorRunsTheBacklogInOrder) {
  std::vector<int> order;
  {
    ThreadPool pool({.workers = 1, .capacity = 3});
    for (int i = 0; i < 100; ++i) pool.post([&order, i] { order.push_back(i); });
  }
  ASSERT_EQ(order.size(), 100U);
  EXPECT_TRUE(std::is_sorted(order.begin(), order.end()));
}

TEST(PoolLifecycle, CloseRefusesAtOnceAndStillRunsTheBacklog) {
  ThreadPool pool({.workers = 1});
  Gate gate;
  gate.occupy(pool);
  auto queued = pool.submit(nothing);
  EXPECT_EQ(pool.phase(), PoolPhase::running);
  pool.close();
  EXPECT_EQ(pool.phase(), PoolPhase::draining);
  EXPECT_THROW(pool.post(nothing), Refused);
  EXPECT_THROW(pool.submit(nothing), Refused);
  gate.open();
  EXPECT_EQ(cancel_reason(queued), std::nullopt);
  await_true([&] { return pool.phase() == PoolPhase::stopped; });
}

TEST(PoolLifecycle, CancelStopsTheRunningCancelsTheQueuedAndRefusesTheBlocked) {
  ThreadPool pool({.workers = 1, .capacity = 1});
  auto running = pool.submit([] { return this_task::sleep_for(kNever); });
  await_true([&] { return running.status() == TaskStatus::running; });
  auto queued = pool.submit(nothing);
  std::jthread blocked([&] { EXPECT_THROW(pool.post(nothing), Refused); });
  pool.cancel();
  EXPECT_EQ(pool.phase(), PoolPhase::stopped);
  EXPECT_FALSE(running.get());
  EXPECT_EQ(cancel_reason(queued), CancelReason::pool_cancelled);
}

TEST(PoolLifecycle, ADrainPastItsDeadlineBecomesACancel) {
  ThreadPool pool({.workers = 1});
  pool.post([] { this_task::sleep_for(kNever); });
  auto queued = pool.submit(nothing);
  EXPECT_FALSE(pool.drain_for(1ms));
  EXPECT_EQ(cancel_reason(queued), CancelReason::pool_cancelled);

  ThreadPool quick({.workers = 1});
  quick.post(nothing);
  EXPECT_TRUE(quick.drain_for(std::chrono::hours::max()));
  EXPECT_EQ(quick.stats().completed, 1U);
}

TEST(PoolLifecycle, ManyThreadsMayCloseWhileOthersSubmit) {
  for (int round = 0; round < 20; ++round) {
    ThreadPool pool({.workers = 3, .capacity = 4});
    std::vector<std::jthread> threads(6);
    for (std::size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&pool, i] {
        for (int n = 0; n < 50; ++n) static_cast<void>(pool.try_post({.timeout = kNever}, nothing));
        i % 2 == 0 ? pool.drain() : pool.cancel();
        EXPECT_EQ(pool.phase(), PoolPhase::stopped);
      });
    }
    threads.clear();
    const PoolStats stats = pool.stats();
    EXPECT_EQ(stats.submitted + stats.refused, 300U);
    EXPECT_EQ(stats.submitted, stats.completed + stats.cancelled);
  }
}

TEST(PoolLifecycle, ATaskMayDrainOrCancelItsOwnPool) {
  for (const auto close : {&ThreadPool::drain, &ThreadPool::cancel}) {
    ThreadPool pool({.workers = 2});
    pool.submit(close, &pool).get();
    EXPECT_EQ(refusal_reason(pool.try_post(nothing)), RefusalReason::closed);
  }
}

TEST(PoolLifecycle, ATaskThatDestroysItsPoolFinishesTheBacklogFirst) {
  for (const std::size_t workers : {1, 3}) {
    auto* pool = new ThreadPool({.workers = workers});
    Gate gate;
    std::atomic<int> ran = 0;
    auto destroyer = pool->submit([&, wait = gate.task()] {
      wait();
      delete pool;
      return ran.load();
    });
    for (int i = 0; i < 10; ++i) pool->post([&] { ++ran; });
    gate.open();
    EXPECT_EQ(destroyer.get(), 10);
  }
}

TEST(PoolLifecycle, ACaptureMayBeTheLastOwnerWhileAnotherTaskAwaitsIt) {
  auto pool = std::make_shared<ThreadPool>(PoolOptions{.workers = 2});
  Gate gate;
  auto owner = pool->submit([pool, wait = gate.task()] { wait(); });
  gate.await_arrivals(1);
  auto waiter = pool->submit([&owner] { owner.wait(); });
  await_true([&] { return waiter.status() == TaskStatus::running; });
  const std::weak_ptr<ThreadPool> watch = std::exchange(pool, nullptr);
  gate.open();
  waiter.get();
  EXPECT_TRUE(watch.expired());
}

TEST(PoolLifecycle, WaitIdleCoversChildrenAndCaptures) {
  ThreadPool pool({.workers = 2});
  const auto count = std::make_shared<int>(0);
  pool.post([&pool, count] { pool.post([count] { ++*count; }); });
  pool.wait_idle();
  EXPECT_EQ(*count, 1);
  EXPECT_EQ(count.use_count(), 1);
}

TEST(PoolLifecycle, WaitIdleGivesUpAtItsDeadlineOrStop) {
  ThreadPool pool({.workers = 1});
  Gate gate;
  gate.occupy(pool);
  const auto start = std::chrono::steady_clock::now();
  EXPECT_FALSE(pool.wait_idle_for(2ms));
  EXPECT_GE(std::chrono::steady_clock::now() - start, 2ms);
  std::jthread waiter([&](const std::stop_token& stop) { EXPECT_FALSE(pool.wait_idle(stop)); });
  waiter.request_stop();
  waiter.join();
  gate.open();
  EXPECT_TRUE(pool.wait_idle_for(kNever));
}

TEST(PoolLifecycle, PauseHoldsTheQueueUntilResumeOrDrain) {
  for (const auto release : {&ThreadPool::resume, &ThreadPool::drain}) {
    ThreadPool pool({.workers = 2});
    pool.pause();
    auto held = pool.submit(nothing);
    EXPECT_EQ(held.wait_for(2ms), std::future_status::timeout);
    (pool.*release)();
    EXPECT_EQ(cancel_reason(held), std::nullopt);
  }
}

TEST(PoolLifecycle, PurgeCancelsTheQueueAndLeavesThePoolOpen) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  auto purged = pool.submit(nothing);
  pool.post(nothing);
  std::jthread waiter([&] { pool.wait_idle(); });
  EXPECT_EQ(pool.purge(), 2U);
  waiter.join();
  EXPECT_EQ(cancel_reason(purged), CancelReason::purged);
  pool.resume();
  pool.submit(nothing).get();
}

TEST(PoolLifecycle, ACapturesDestructorMayUseThePool) {
  ThreadPool pool({.workers = 1, .capacity = 1, .order = QueueOrder::priority});
  std::atomic<int> ran = 0;
  const auto post_holding_a_poster = [&] {
    std::shared_ptr<void> poster(nullptr, [&](void* /*null*/) { pool.post([&] { ++ran; }); });
    pool.post([poster = std::move(poster)] {});
  };
  post_holding_a_poster();
  pool.wait_idle();
  pool.pause();
  post_holding_a_poster();
  pool.purge();
  pool.drain();
  EXPECT_EQ(ran, 2);
}

TEST(PoolLifecycle, OptionsOutOfRangeAreNamed) {
  const auto error_of = [](const PoolOptions& options) -> std::string {
    try {
      const ThreadPool pool(options);
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(error_of({.capacity = 0}), "ThreadPool: capacity is 0, but must be at least 1");
  EXPECT_EQ(error_of({.workers = 5000}), "ThreadPool: workers is 5000, but must be at most 4096");
  EXPECT_EQ(error_of({.workers = 3, .max_workers = 2}),
            "ThreadPool: max_workers is 2, but must be at least 3");
  ThreadPool pool;
  EXPECT_THROW(pool.resize(0), std::invalid_argument);
  EXPECT_THROW(pool.post({.priority = 101}, nothing), std::invalid_argument);
}

}  // namespace
}  // namespace poolcheck
