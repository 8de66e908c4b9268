#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <vector>

#include "gate.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

// Its queue holds `first` and nothing more will fit.
struct FullPool {
  explicit FullPool(PoolOptions options) : pool(shrunk(std::move(options))) {
    gate.occupy(pool);
    first = pool.submit(nothing);
  }
  static PoolOptions shrunk(PoolOptions options) {
    options.workers = options.capacity = 1;
    return options;
  }

  ThreadPool pool;
  Gate gate;
  Future<void> first;
};

TEST(PoolBackpressure, ARefusalCarriesItsReasonAndTheQueuesState) {
  FullPool full({.when_full = Overflow::reject});
  try {
    full.pool.post(nothing);
    FAIL() << "accepted";
  } catch (const Refused& refused) {
    EXPECT_STREQ(refused.what(), "task refused: the queue is full");
    EXPECT_EQ(refused.refusal().queue.size, 1U);
    EXPECT_EQ(refused.refusal().queue.capacity, 1U);
  }
}

TEST(PoolBackpressure, ABlockedSubmitGoesOnWhenThereIsRoom) {
  FullPool full({});
  std::jthread submitter([&] { full.pool.submit(nothing).get(); });
  full.gate.open();
  submitter.join();
  EXPECT_EQ(full.pool.stats().submitted, 3U);
}

TEST(PoolBackpressure, ABlockedSubmitEndsAtItsDeadlineItsStopOrAClose) {
  FullPool full({});
  const auto refusal_with = [&](const TaskOptions& options) {
    return refusal_reason(full.pool.try_post(options, nothing));
  };
  EXPECT_EQ(refusal_with({}), RefusalReason::queue_full);
  EXPECT_EQ(refusal_with({.timeout = 1ms}), RefusalReason::timed_out);

  std::jthread closed([&] { EXPECT_EQ(refusal_with({.timeout = kNever}), RefusalReason::closed); });
  std::stop_source stop;
  PoolOptions stopping{.on_full = [&](const Refusal& /*lack*/, const TaskOptions& /*task*/) {
    stop.request_stop();
    return Overflow::block;
  }};
  FullPool other(stopping);
  EXPECT_EQ(
      refusal_reason(other.pool.try_post({.stop = stop.get_token(), .timeout = kNever}, nothing)),
      RefusalReason::stop_requested);
  full.pool.close();
}

TEST(PoolBackpressure, EachDropResolvesItsFutureAndIsCounted) {
  for (const Overflow policy : {Overflow::drop_newest, Overflow::drop_oldest}) {
    FullPool full({.when_full = policy});
    auto second = full.pool.submit(nothing);
    const bool newest = policy == Overflow::drop_newest;
    EXPECT_EQ(cancel_reason(newest ? second : full.first), CancelReason::dropped);
    full.gate.open();
    EXPECT_EQ(cancel_reason(newest ? full.first : second), std::nullopt);
    EXPECT_EQ(full.pool.stats().dropped, 1U);
  }
}

TEST(PoolBackpressure, ADeadLetterCanBeRunElsewhere) {
  ThreadPool rescue({.workers = 1});
  std::vector<CancelReason> reasons;
  FullPool full({.when_full = Overflow::drop_newest, .on_dropped = [&](DeadLetter letter) {
                   reasons.push_back(letter.reason());
                   rescue.post(std::move(letter));
                 }});
  int ran = 0;
  const auto bump = [&] { ++ran; };
  full.pool.post(bump);
  auto dropped = full.pool.submit(bump);
  full.pool.purge();
  rescue.drain();
  EXPECT_EQ(ran, 2);
  EXPECT_EQ(dropped.status(), TaskStatus::cancelled);
  EXPECT_EQ(reasons,
            (std::vector{CancelReason::dropped, CancelReason::dropped, CancelReason::purged}));
}

TEST(PoolBackpressure, TheCallerRunsOnlyWhileThePoolIsOpen) {
  FullPool full({.when_full = Overflow::caller_runs});
  EXPECT_EQ(full.pool.submit(std::this_thread::get_id).get(), std::this_thread::get_id());
  full.pool.close();
  EXPECT_THROW(full.pool.post(nothing), Refused);
}

TEST(PoolBackpressure, CallerRunsRecursionIsBounded) {
  FullPool full({.when_full = Overflow::caller_runs});
  std::atomic<int> left = 100'000;
  std::function<void()> again = [&] {
    if (--left > 0) full.pool.post(std::ref(again));
  };
  full.pool.post(std::ref(again));
  EXPECT_EQ(left, 100'000 - 32);
  full.gate.open();
  full.pool.wait_idle();
  EXPECT_EQ(left, 0);
}

TEST(PoolBackpressure, AHandlerOrTheTaskItselfChoosesThePolicy) {
  FullPool full({.on_full = [](const Refusal& lack, const TaskOptions& task) {
    EXPECT_EQ(lack.reason, RefusalReason::queue_full);
    return task.priority > 0 ? Overflow::drop_lowest : Overflow::reject;
  }});
  EXPECT_FALSE(full.pool.try_post(nothing));
  EXPECT_TRUE(full.pool.submit({.when_full = Overflow::caller_runs}, nothing).ready());
  EXPECT_TRUE(full.pool.try_post({.priority = 1}, nothing));
  EXPECT_EQ(cancel_reason(full.first), CancelReason::dropped);
}

TEST(PoolBackpressure, ATasksOwnDropLowestWorksInAnyPool) {
  ThreadPool pool({.workers = 1, .capacity = 4});
  pool.pause();
  std::string ran;
  for (const auto& [name, priority] :
       {std::pair('a', 1), {'b', -100}, {'c', -100}, {'d', 100}, {'e', 0}, {'f', -100}}) {
    pool.post({.priority = priority, .when_full = Overflow::drop_lowest},
              [&ran, name = name] { ran += name; });
  }
  pool.drain();
  EXPECT_EQ(ran, "abde");
  EXPECT_EQ(pool.stats().dropped, 2U);
}

TEST(PoolBackpressure, ATaskLargerThanTheBudgetNeverWaits) {
  ThreadPool pool({.workers = 1, .max_bytes = 100});
  EXPECT_EQ(refusal_reason(pool.try_post({.bytes = 101, .timeout = kNever}, nothing)),
            RefusalReason::too_large);
  EXPECT_TRUE(pool.try_post({.bytes = 100}, nothing));
}

TEST(PoolBackpressure, AnUnboundedQueueTakesEverything) {
  ThreadPool pool({.workers = 1, .capacity = kUnbounded});
  pool.pause();
  for (int i = 0; i < 5000; ++i) pool.post(nothing);
  EXPECT_EQ(pool.stats().queue.size, 5000U);
}

}  // namespace
}  // namespace poolcheck
