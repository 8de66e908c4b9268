#include "poolcheck/pool_faults.hpp"

#include <gtest/gtest.h>

#include <atomic>

#include "poolcheck/thread_pool.hpp"

namespace poolcheck {
namespace {

TEST(PoolFaults, HoldsTheNamedWorkerWhileOthersGoOn) {
  PoolFaults faults;
  ThreadPool pool(faults.attach({.workers = 2}));
  auto zero = faults.hold_worker(0);
  auto one = faults.hold_worker(1);
  std::atomic<int> ran = 0;
  for (int i = 0; i < 2; ++i) pool.post([&] { ++ran; });
  EXPECT_EQ(zero.await_arrival(), 0U);
  EXPECT_EQ(one.await_arrival(), 1U);
  EXPECT_EQ(ran, 0);

  zero.release();
  EXPECT_EQ(pool.submit([&] { return ran.load(); }).get(), 1);
  one.release();
  pool.wait_idle();
  EXPECT_EQ(ran, 2);
}

TEST(PoolFaults, WhicheverWorkerTakesTheNextTaskIsHeld) {
  PoolFaults faults;
  ThreadPool pool(faults.attach({.workers = 2}));
  auto hold = faults.hold_any_worker();
  std::atomic<bool> ran = false;
  pool.post([&] { ran = true; });
  EXPECT_LT(hold.await_arrival(), 2U);
  EXPECT_FALSE(pool.submit([&] { return ran.load(); }).get());
  hold.release();
  pool.wait_idle();
  EXPECT_TRUE(ran);
}

TEST(PoolFaults, FailingTheThirdThreadUnwindsTheFirstTwo) {
  PoolFaults faults;
  faults.fail_thread_creation(3);
  std::atomic<int> ended = 0;
  const ThreadFactory counting = [&](std::size_t /*worker*/, std::function<void()> body) {
    return std::thread([&ended, body = std::move(body)] {
      body();
      ++ended;
    });
  };
  EXPECT_THROW(ThreadPool(faults.attach({.workers = 4, .thread_factory = counting})),
               std::system_error);
  EXPECT_EQ(ended, 2);
}

TEST(PoolFaults, ADrainInsideASubmitRefusesThatTask) {
  PoolFaults faults;
  ThreadPool pool(faults.attach({.workers = 1}));
  faults.during_next_submit([&] { pool.drain(); });
  const auto sent = pool.try_submit([] { ADD_FAILURE() << "a refused task ran"; });
  ASSERT_FALSE(sent);
  EXPECT_EQ(sent.refusal->reason, RefusalReason::closed);
  EXPECT_EQ(pool.phase(), PoolPhase::stopped);
}

TEST(PoolFaults, AnInjectedThrowFailsOneTask) {
  PoolFaults faults;
  ThreadPool pool(faults.attach({.workers = 1}));
  faults.throw_from_next_task();
  auto struck = pool.submit([] { return 1; });
  EXPECT_EQ(pool.submit([] { return 2; }).get(), 2);
  EXPECT_THROW(struck.get(), InjectedFault);
}

TEST(PoolFaults, SpuriousWakesLeaveThePoolWorking) {
  PoolFaults faults;
  faults.wake_spuriously(5);
  ThreadPool pool(faults.attach({.workers = 2}));
  faults.await_spurious_wakes();
  EXPECT_EQ(pool.submit([] { return 7; }).get(), 7);
}

TEST(PoolFaults, WillNotReplaceAnObserver) {
  PoolFaults faults;
  PoolObserver mine;
  EXPECT_THROW(faults.attach({.observer = &mine}), std::invalid_argument);
}

}  // namespace
}  // namespace poolcheck
