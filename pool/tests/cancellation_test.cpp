#include <gtest/gtest.h>

#include <functional>

#include "gate.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

void sleep_until_stopped(const std::stop_token& /*makes the task stoppable*/) {
  this_task::sleep_for(kNever);
  this_task::throw_if_stopped();
}

TEST(PoolCancellation, BeforeQueueing) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  std::stop_source stop;
  stop.request_stop();
  auto future = pool.submit({.stop = stop.get_token()}, nothing);
  pool.post({.stop = stop.get_token()}, nothing);
  EXPECT_EQ(cancel_reason(future), CancelReason::stop_requested);
  EXPECT_EQ(pool.stats().queue.size, 0U);
  EXPECT_EQ(pool.stats().cancelled, 2U);
}

TEST(PoolCancellation, WhileQueuedResolvesTheFutureAtOnce) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  std::stop_source stop;
  auto by_token = pool.submit({.stop = stop.get_token()}, nothing);
  auto by_future = pool.submit(nothing);
  pool.post({.stop = stop.get_token()}, nothing);
  stop.request_stop();
  EXPECT_TRUE(by_future.cancel());
  EXPECT_EQ(by_token.status(), TaskStatus::cancelled);
  EXPECT_EQ(by_future.status(), TaskStatus::cancelled);
  pool.drain();
  EXPECT_EQ(pool.stats().cancelled, 3U);
  EXPECT_EQ(pool.stats().completed, 0U);
}

TEST(PoolCancellation, WhileRunningIsNotAFailure) {
  ThreadPool pool({.workers = 1});
  auto future = pool.submit(sleep_until_stopped);
  await_true([&] { return future.status() == TaskStatus::running; });
  EXPECT_FALSE(future.cancel());
  pool.wait_idle();
  EXPECT_EQ(future.status(), TaskStatus::cancelled);
  EXPECT_EQ(pool.stats().cancelled, 1U);
  EXPECT_EQ(pool.stats().failed, 0U);
}

TEST(PoolCancellation, AWaitThatGivesUpCancelsNothing) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  auto future = pool.submit(nothing);
  EXPECT_EQ(future.wait_for(1ms), std::future_status::timeout);
  EXPECT_EQ(future.wait_until(std::chrono::system_clock::now() + 1ms), std::future_status::timeout);
  std::jthread waiter(
      [&](const std::stop_token& stop) { EXPECT_THROW(future.get(stop), Cancelled); });
  waiter.request_stop();
  waiter.join();
  pool.resume();
  EXPECT_EQ(future.wait_until(std::chrono::steady_clock::time_point::max()),
            std::future_status::ready);
  EXPECT_EQ(future.status(), TaskStatus::completed);
}

TEST(PoolCancellation, AStopReachesDescendantsThroughParentsThatHaveEnded) {
  for (const int generations : {1, 3, 500}) {
    ThreadPool pool({.workers = 2});
    std::promise<void> reached;
    std::function<void(std::stop_token, int)> descend = [&](const std::stop_token& stop, int left) {
      if (left > 0) {
        pool.submit(std::ref(descend), left - 1);
        return;
      }
      reached.set_value();
      sleep_until_stopped(stop);
    };
    auto root = pool.submit(std::ref(descend), generations);
    reached.get_future().wait();
    root.cancel();
    pool.wait_idle();
    EXPECT_EQ(pool.stats().cancelled, 1U);
  }
}

TEST(PoolCancellation, ADetachedChildAndASiblingAreSpared) {
  ThreadPool pool({.workers = 1});
  std::stop_source stop;
  Future<void> child;
  Future<void> detached;
  pool.post({.stop = stop.get_token()}, [&] {
    child = pool.submit(nothing);
    detached = pool.submit({.detached = true}, nothing);
    pool.submit(nothing).cancel();
    EXPECT_EQ(child.status(), TaskStatus::queued);
    stop.request_stop();
  });
  pool.wait_idle();
  EXPECT_EQ(child.status(), TaskStatus::cancelled);
  EXPECT_EQ(detached.status(), TaskStatus::completed);
}

}  // namespace
}  // namespace poolcheck
