#include <gtest/gtest.h>

#include <atomic>
#include <vector>

#include "gate.hpp"
#include "poolcheck/pool_faults.hpp"

namespace poolcheck {
namespace {

using namespace std::chrono_literals;

TEST(PoolWorkers, GrowsToCoreThenQueuesThenGrowsThenRefusesThenShrinks) {
  ThreadPool pool({.workers = 2,
                   .capacity = 1,
                   .when_full = Overflow::reject,
                   .max_workers = 3,
                   .keep_alive = 1ms,
                   .lazy_start = true});
  Gate gate;
  EXPECT_EQ(pool.stats().workers, 1U);
  gate.occupy(pool, 2);
  pool.post(gate.task());
  EXPECT_EQ(pool.stats().workers, 2U);
  pool.post(gate.task());
  gate.await_arrivals(3);
  EXPECT_EQ(refusal_reason(pool.try_post(nothing)), RefusalReason::queue_full);
  EXPECT_EQ(pool.stats().workers, 3U);
  gate.open();
  await_true([&] { return pool.stats().workers == 2; });
}

TEST(PoolWorkers, ALazyPoolStartsEveryWorkerBeforeItRefuses) {
  for (const std::size_t most : {0, 5}) {
    ThreadPool pool({.workers = 4, .capacity = 2, .max_workers = most, .lazy_start = true});
    const Gate gate;
    while (pool.try_post(gate.task())) {
    }
    EXPECT_EQ(pool.stats().workers, std::max<std::size_t>(4, most));
  }
}

TEST(PoolWorkers, ATimeoutEndsTheWaitForANewWorker) {
  const Gate* late = nullptr;
  ThreadPool pool({.workers = 1,
                   .capacity = 1,
                   .max_workers = 2,
                   .thread_factory = [&](std::size_t index, std::function<void()> body) {
                     if (index == 0) return std::thread(std::move(body));
                     return std::thread([wait = late->task(), body = std::move(body)] {
                       wait();
                       body();
                     });
                   }});
  const Gate gate;
  late = &gate;
  gate.occupy(pool);
  pool.post(nothing);
  EXPECT_EQ(refusal_reason(pool.try_post({.timeout = std::chrono::milliseconds(1)}, nothing)),
            RefusalReason::timed_out);
}

TEST(PoolWorkers, ResizeGrowsAtOnceAndShrinksAsTasksEnd) {
  ThreadPool pool({.workers = 1});
  for (int round = 0; round < 3; ++round) {
    Gate gate;
    pool.resize(4);
    gate.occupy(pool, 4);
    pool.resize(1);
    EXPECT_EQ(pool.workers(), 1U);
    gate.open();
    await_true([&] { return pool.stats().workers == 1; });
    pool.submit(nothing).get();
  }
}

TEST(PoolWorkers, ABlockingRegionLetsOtherTasksRun) {
  ThreadPool pool({.workers = 1, .max_stand_ins = 3});
  Gate gate;
  for (int i = 0; i < 6; ++i) {
    pool.post([wait = gate.task()] {
      const BlockingRegion outer;
      const BlockingRegion inner;
      wait();
    });
  }
  gate.await_arrivals(4);
  EXPECT_EQ(pool.stats().workers, 4U);
  EXPECT_EQ(pool.stats().queue.size, 2U);
  gate.open();
  pool.wait_idle();
  await_true([&] { return pool.stats().workers == 1; });
}

TEST(PoolWorkers, ALaterCreationFailureLeavesThePoolWorking) {
  PoolFaults faults;
  ThreadPool pool(faults.attach({.workers = 1, .capacity = 1, .max_workers = 2}));
  Gate gate;
  gate.occupy(pool);
  pool.post(gate.task());
  faults.fail_thread_creation(1);
  EXPECT_EQ(refusal_reason(pool.try_post(nothing)), RefusalReason::queue_full);
  faults.fail_thread_creation(1);
  pool.resize(2);
  gate.await_arrivals(2);
  EXPECT_EQ(pool.stats().failed_thread_starts, 2U);
}

TEST(PoolWorkers, TheObserverSeesEachWorkerAndTask) {
  struct Log : PoolObserver {
    void worker_started(std::size_t /*worker*/) noexcept override { text += '('; }
    void before_task(std::size_t worker) override { text += std::to_string(worker); }
    void after_task(std::size_t /*worker*/) noexcept override { text += '.'; }
    void worker_stopping(std::size_t /*worker*/) noexcept override { text += ')'; }
    std::string text;
  } log;
  ThreadPool pool({.workers = 1, .observer = &log});
  pool.post(nothing);
  pool.submit(nothing);
  pool.drain();
  EXPECT_EQ(log.text, "(0.0.)");
}

TEST(PoolWorkers, ContendingProducersLoseNothing) {
  for (const QueueOrder order : {QueueOrder::fifo, QueueOrder::priority}) {
    ThreadPool pool({.workers = 4, .capacity = 7, .order = order});
    std::vector<int> runs(20'000);
    std::vector<std::jthread> producers(4);
    for (std::size_t first = 0; first < 4; ++first) {
      producers[first] = std::jthread([&, first] {
        for (std::size_t i = first; i < runs.size(); i += 4) pool.post([&runs, i] { ++runs[i]; });
      });
    }
    producers.clear();
    pool.wait_idle();
    EXPECT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

}  // namespace
}  // namespace poolcheck
