#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <stdexcept>
#include <string>

#include "gate.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

TEST(PoolFuture, CarriesMoveOnlyCallablesArgumentsAndResults) {
  ThreadPool pool({.workers = 1});
  auto sum = pool.submit(
      [a = std::make_unique<int>(40)](std::unique_ptr<int> b) {
        *b += *a;
        return b;
      },
      std::make_unique<int>(2));
  EXPECT_EQ(*sum.get(), 42);
  EXPECT_FALSE(sum.valid());
  EXPECT_THROW(sum.get(), std::future_error);
}

TEST(PoolFuture, CarriesAReference) {
  ThreadPool pool({.workers = 1});
  int value = 0;
  EXPECT_EQ(&pool.submit([&]() -> int& { return value; }).get(), &value);
}

TEST(PoolFuture, LargeAndOverAlignedTasksArriveIntact) {
  struct alignas(256) Wide {
    std::array<int, 100> values;
  } wide{};
  wide.values.back() = 9;
  ThreadPool pool({.workers = 1});
  int seen = 0;
  pool.post([wide, &seen] {
    if (reinterpret_cast<std::uintptr_t>(&wide) % 256 == 0) seen = wide.values.back();
  });
  pool.wait_idle();
  EXPECT_EQ(seen, 9);
}

int throw_range_error() { throw std::range_error("no"); }

TEST(PoolFuture, CarriesTheExceptionAndOutlivesThePool) {
  auto future = ThreadPool({.workers = 1}).submit(throw_range_error);
  EXPECT_EQ(future.status(), TaskStatus::failed);
  EXPECT_THROW(future.get(), std::range_error);
}

TEST(PoolFuture, DoesNotKeepItsTasksCaptures) {
  ThreadPool pool({.workers = 1});
  const auto capture = std::make_shared<int>();
  const auto future = pool.submit([capture] {});
  future.wait();
  EXPECT_EQ(capture.use_count(), 1);
}

TEST(PoolFuture, AThrowingCopyLeavesThePoolAsItWas) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw_range_error(); }
    void operator()() const {}
  } task;
  ThreadPool pool({.workers = 1});
  EXPECT_THROW(pool.post(task), std::range_error);
  EXPECT_THROW(pool.submit(task), std::range_error);
  pool.wait_idle();
  EXPECT_EQ(pool.stats().submitted, 0U);
}

TEST(PoolFuture, APostedTasksExceptionGoesToTheHandlerOrStderr) {
  std::exception_ptr error;
  ThreadPool(
      {.workers = 1, .on_error = [&](std::exception_ptr thrown) { error = std::move(thrown); }})
      .post(throw_range_error);
  EXPECT_THROW(std::rethrow_exception(error), std::range_error);

  testing::internal::CaptureStderr();
  ThreadPool({.workers = 1}).post(throw_range_error);
  EXPECT_EQ(testing::internal::GetCapturedStderr(),
            "poolcheck::ThreadPool: a posted task threw: no\n");
}

int plus_one(int value) { return value + 1; }

TEST(PoolFuture, ALongChainOfContinuationsRunsInOrder) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  auto future = pool.submit(plus_one, -1);
  for (int i = 0; i < 50'000; ++i) future = future.then(plus_one);
  pool.resume();
  future.wait();
  EXPECT_EQ(future.then(plus_one).get(), 50'001);
}

TEST(PoolFuture, FailureAndCancellationPassThenByButReachFinally) {
  ThreadPool pool({.workers = 1});
  pool.pause();
  auto failed = pool.submit(throw_range_error).then(plus_one);
  auto cancelled = pool.submit(plus_one, 0).then(plus_one);
  EXPECT_TRUE(cancelled.cancel());
  pool.drain();
  EXPECT_THROW(failed.get(), std::range_error);
  EXPECT_EQ(cancelled.finally([](Future<int> done) { return done.status(); }).get(),
            TaskStatus::cancelled);
}

TEST(PoolFuture, BecomesAStandardFuture) {
  ThreadPool pool({.workers = 1});
  EXPECT_EQ(pool.submit(plus_one, 1).to_std().get(), 2);
  pool.pause();
  std::future<int> purged = pool.submit(plus_one, 1).to_std();
  pool.purge();
  EXPECT_THROW(purged.get(), Cancelled);
}

}  // namespace
}  // namespace poolcheck
