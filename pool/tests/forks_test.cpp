// Children that use their worker's queue entries again keep every promise of the queue.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <vector>

#include "gate.hpp"

namespace poolcheck {
namespace {

enum class ForkMove { submit, post, await_newest, await_oldest, cancel_newest, purge };

// One task makes random moves on its own pool. The model is the list of children still to run.
class ForkingParent {
 public:
  explicit ForkingParent(const PoolOptions& options) : pool_(options) {}

  void check(const std::vector<ForkMove>& moves) {
    pool_
        .submit([&] {
          for (const ForkMove move : moves) make(move);
        })
        .get();
    pool_.wait_idle();
    for (const Child& child : queued_) expected_.push_back(child.id);
    RC_ASSERT(started_ == expected_);
    const PoolStats stats = pool_.stats();
    RC_ASSERT(stats.submitted == 1U + children_);
    RC_ASSERT(stats.completed == 1 + expected_.size());
    RC_ASSERT(stats.cancelled == children_ - expected_.size());
  }

 private:
  struct Child {
    unsigned id;
    Future<void> future;
  };

  void make(ForkMove move) {
    if (move == ForkMove::submit || move == ForkMove::post) return add(move == ForkMove::submit);
    if (move == ForkMove::purge) {
      RC_ASSERT(pool_.purge() == queued_.size());
      return queued_.clear();
    }
    if (queued_.empty()) return;
    const auto child = move == ForkMove::await_oldest ? queued_.begin() : queued_.end() - 1;
    if (!child->future.valid()) return;
    if (move == ForkMove::cancel_newest) {
      RC_ASSERT(child->future.cancel());
    } else {
      expected_.push_back(child->id);
      child->future.get();
    }
    queued_.erase(child);
  }

  void add(bool with_future) {
    Child child{children_++, {}};
    const auto task = [this, id = child.id] { started_.push_back(id); };
    if (with_future) {
      child.future = pool_.submit(task);
    } else {
      pool_.post(task);
    }
    queued_.push_back(std::move(child));
  }

  unsigned children_ = 0;
  std::vector<Child> queued_;
  std::vector<unsigned> started_;
  std::vector<unsigned> expected_;
  ThreadPool pool_;
};

TEST(PoolForks, ChildrenThatAreNotAwaitedStartInOrder) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check([] {
    const auto move = rc::gen::weightedElement<ForkMove>({{100, ForkMove::submit},
                                                          {70, ForkMove::await_newest},
                                                          {20, ForkMove::await_oldest},
                                                          {3, ForkMove::post},
                                                          {3, ForkMove::cancel_newest},
                                                          {1, ForkMove::purge}});
    // Long enough to use up a worker's places, and too short to fill the queue.
    const auto moves = *rc::gen::scale(10, rc::gen::container<std::vector<ForkMove>>(move));
    ForkingParent({.workers = 1, .sample_every = *rc::gen::element(0U, 1U, 5U)}).check(moves);
  }));
}

TEST(PoolForks, LeaveTheQueueToOtherSubmitters) {
  ThreadPool pool({.workers = 1, .capacity = 2, .when_full = Overflow::reject, .sample_every = 0});
  Gate gate;
  pool.post([&pool, wait = gate.task()] {
    for (int i = 0; i < 1000; ++i) pool.submit(nothing).get();
    wait();
  });
  gate.await_arrivals(1);
  EXPECT_TRUE(pool.try_post(nothing));
  EXPECT_EQ(refusal_reason(pool.try_post(nothing)), RefusalReason::queue_full);
}

TEST(PoolForks, AnEntryThatIsInUseAgainExcusesNoOverflow) {
  ThreadPool pool({.workers = 1, .capacity = 1, .when_full = Overflow::reject, .sample_every = 0});
  pool.submit([&] {
        pool.submit(nothing).get();
        const auto queued = pool.submit(nothing);
        EXPECT_EQ(refusal_reason(pool.try_submit(nothing)), RefusalReason::queue_full);
      })
      .get();
}

TEST(PoolForks, DropOldestSparesANewChildOfAnEarlierParent) {
  ThreadPool pool(
      {.workers = 2, .capacity = 3, .when_full = Overflow::drop_oldest, .sample_every = 0});
  Gate both_running, has_forked, has_older, has_newer;
  Future<void> older, newer;
  pool.post([&] {
    both_running.task()();
    pool.submit(nothing).get();
    has_forked.task()();
    newer = pool.submit(nothing);
    has_newer.task()();
  });
  pool.post([&] {
    has_older.task()();
    older = pool.submit(nothing);
    has_newer.task()();
  });
  has_older.await_arrivals(1);
  both_running.open();
  has_forked.await_arrivals(1);
  has_older.open();
  has_newer.await_arrivals(1);
  has_forked.open();
  has_newer.await_arrivals(2);
  while (!older.ready() && !newer.ready()) pool.post(nothing);
  EXPECT_EQ(older.status(), TaskStatus::cancelled);
  EXPECT_EQ(newer.status(), TaskStatus::queued);
  has_newer.open();
  pool.wait_idle();
}

TEST(PoolForks, AVacantEntryTakesNoChildPastAPauseOrAClose) {
  ThreadPool pool({.workers = 1, .sample_every = 0});
  auto parent = pool.submit([&] {
    pool.submit(nothing).get();
    pool.pause();
    auto held = pool.submit(nothing);
    pool.close();
    EXPECT_EQ(refusal_reason(pool.try_submit(nothing)), RefusalReason::closed);
    return held;
  });
  const Future<void> held = parent.get();
  await_true([&] { return pool.stats().active == 0; });
  EXPECT_EQ(held.status(), TaskStatus::queued);
  const PoolStats stats = pool.stats();
  EXPECT_EQ((std::vector<std::uint64_t>{stats.submitted, stats.completed, stats.queue.size}),
            (std::vector<std::uint64_t>{3, 2, 1}));
}

}  // namespace
}  // namespace poolcheck
