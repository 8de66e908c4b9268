#include <gtest/gtest.h>

#include "gate.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

TEST(PoolStatistics, CountEveryWayThatATaskEnds) {
  ThreadPool pool({.workers = 1, .capacity = 3, .when_full = Overflow::drop_newest});
  Gate gate;
  gate.occupy(pool);
  pool.submit([] { throw std::range_error("no"); });
  pool.submit(nothing).cancel();
  pool.post(nothing);
  pool.post(nothing);
  EXPECT_FALSE(pool.try_post({.when_full = Overflow::reject}, nothing));
  EXPECT_EQ(pool.stats().queue.size, 3U);
  EXPECT_EQ(pool.stats().active, 1U);
  gate.open();
  pool.drain();

  const PoolStats stats = pool.stats();
  EXPECT_EQ((std::vector{stats.submitted, stats.completed, stats.failed, stats.cancelled,
                         stats.dropped, stats.refused, stats.active, stats.queue.size}),
            (std::vector<std::uint64_t>{5, 2, 1, 1, 1, 1, 0, 0}));
}

TEST(PoolStatistics, TimeASampleOfTasks) {
  for (const QueueOrder order : {QueueOrder::fifo, QueueOrder::priority}) {
    ThreadPool pool({.workers = 1, .order = order, .sample_every = 10});
    for (int i = 0; i < 2000; ++i) pool.post(nothing);
    pool.wait_idle();
    EXPECT_NEAR(static_cast<double>(pool.stats().running.samples()), 200, 20);
  }
}

TEST(PoolStatistics, TellWaitingFromRunning) {
  ThreadPool pool({.workers = 1, .sample_every = 1});
  pool.pause();
  pool.post([] { this_task::sleep_for(1ms); });
  EXPECT_FALSE(pool.wait_idle_for(4ms));
  pool.drain();
  EXPECT_GE(pool.stats().waiting.quantile(0.5), 4ms);
  EXPECT_GE(pool.stats().running.quantile(0.5), 1ms);
}

TEST(PoolStatistics, AnIdlePoolsIdleShareRises) {
  const ThreadPool pool({.workers = 2});
  await_true([&] { return pool.stats().idle_share > 0.6; });
  EXPECT_LE(pool.stats().idle_share, 1);
}

TEST(PoolStatistics, AQuantileIsItsBucketsUpperEdge) {
  DurationHistogram histogram;
  EXPECT_EQ(histogram.quantile(0.5), 0ns);
  histogram.buckets[DurationHistogram::bucket_of(100ns)] = 9;
  histogram.buckets[DurationHistogram::bucket_of(5000ns)] = 1;
  EXPECT_EQ(histogram.quantile(0.9), 128ns);
  EXPECT_EQ(histogram.quantile(0.91), 8192ns);
  EXPECT_EQ(DurationHistogram::bucket_of(24h * 365), DurationHistogram::kBuckets - 1);
}

}  // namespace
}  // namespace poolcheck
