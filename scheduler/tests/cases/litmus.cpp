// The memory model. A case's exit status packs what its loads saw, one bit or digit each, so its
// outcomes list all that is allowed: a forbidden result fails it as surely as a missing one.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>

#include "case.hpp"
#include "together.hpp"

namespace litmus {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr auto kAcquire = std::memory_order_acquire;
constexpr auto kRelease = std::memory_order_release;
constexpr auto kAcqRel = std::memory_order_acq_rel;
constexpr auto kSeqCst = std::memory_order_seq_cst;

template <std::memory_order Order>
void fence() {
  if constexpr (Order != kRelaxed) std::atomic_thread_fence(Order);
}

// 0: both threads missed the other's store.
template <std::memory_order Store, std::memory_order Fence, std::memory_order Load>
int store_buffering() {
  std::atomic<int> x{0};
  std::atomic<int> y{0};
  int first = 0;
  int second = 0;
  const auto side = [](std::atomic<int>& own, std::atomic<int>& other) {
    own.store(1, Store);
    fence<Fence>();
    return other.load(Load);
  };
  together([&] { first = side(x, y); }, [&] { second = side(y, x); });
  return 2 * first + second;
}

// 2: the flag was seen, but not the data.
template <std::memory_order Store, std::memory_order Load, bool Fences = false>
int message_passing() {
  std::atomic<int> data{0};
  std::atomic<int> flag{0};
  int seen = 0;
  together(
      [&] {
        data.store(1, kRelaxed);
        fence<Fences ? kRelease : kRelaxed>();
        flag.store(1, Store);
      },
      [&] {
        seen = 2 * flag.load(Load);
        fence<Fences ? kAcquire : kRelaxed>();
        seen += data.load(kRelaxed);
      });
  return seen;
}

// 1: the readers saw the two stores in opposite orders.
template <std::memory_order Store, std::memory_order Load>
int independent_reads() {
  std::atomic<int> x{0};
  std::atomic<int> y{0};
  bool x_first = false;
  bool y_first = false;
  together([&] { x.store(1, Store); }, [&] { y.store(1, Store); },
           [&] { x_first = x.load(Load) == 1 && y.load(Load) == 0; },
           [&] { y_first = y.load(Load) == 1 && x.load(Load) == 0; });
  return x_first && y_first ? 1 : 0;
}

// A second thread moves the flag on from 1 to 2; a third reads plain data once it sees 2.
template <bool ByUpdate>
int release_sequence() {
  int data = 0;
  std::atomic<int> flag{0};
  int seen = 0;
  together(
      [&] {
        data = 1;
        flag.store(1, kRelease);
      },
      [&] {
        if (flag.load(kRelaxed) != 1) return;
        if constexpr (ByUpdate) {
          flag.fetch_add(1, kRelaxed);
        } else {
          flag.store(2, kRelaxed);
        }
      },
      [&] { seen = flag.load(kAcquire) == 2 ? data : 0; });
  return seen;
}

// clang-format off
POOLCHECK_CASE(StoreBufferingNeedsWeakMemory, "1, 2, 3", "") { return store_buffering<kRelaxed, kRelaxed, kRelaxed>(); }
POOLCHECK_CASE(StoreBufferingRelaxed, "0, 1, 2, 3", "weak") { return store_buffering<kRelaxed, kRelaxed, kRelaxed>(); }
POOLCHECK_CASE(StoreBufferingWithoutMemoryChecks, "0, 1, 2, 3", "weak unchecked") { return store_buffering<kRelease, kRelaxed, kSeqCst>(); }
POOLCHECK_CASE(StoreBufferingSeqCstWithoutMemoryChecks, "1, 2, 3", "weak unchecked") { return store_buffering<kSeqCst, kRelaxed, kSeqCst>(); }
POOLCHECK_CASE(MessagePassingWithoutMemoryChecks, "0, 1, 3", "weak unchecked") { return message_passing<kRelease, kAcquire>(); }
POOLCHECK_CASE(StoreBufferingReleaseThenSeqCst, "0, 1, 2, 3", "weak") { return store_buffering<kRelease, kRelaxed, kSeqCst>(); }
POOLCHECK_CASE(StoreBufferingAcqRelFence, "0, 1, 2, 3", "weak") { return store_buffering<kRelaxed, kAcqRel, kRelaxed>(); }
POOLCHECK_CASE(StoreBufferingSeqCstFence, "1, 2, 3", "weak") { return store_buffering<kRelaxed, kSeqCst, kRelaxed>(); }
POOLCHECK_CASE(StoreBufferingSeqCst, "1, 2, 3", "weak") { return store_buffering<kSeqCst, kRelaxed, kSeqCst>(); }
POOLCHECK_CASE(MessagePassingRelaxed, "0, 1, 2, 3", "weak") { return message_passing<kRelaxed, kRelaxed>(); }
POOLCHECK_CASE(MessagePassingReleaseOnly, "0, 1, 2, 3", "weak") { return message_passing<kRelease, kRelaxed>(); }
POOLCHECK_CASE(MessagePassingReleaseAcquire, "0, 1, 3", "weak") { return message_passing<kRelease, kAcquire>(); }
POOLCHECK_CASE(MessagePassingFences, "0, 1, 3", "weak") { return message_passing<kRelaxed, kRelaxed, true>(); }
POOLCHECK_CASE(IndependentReadsAcquire, "0, 1", "weak") { return independent_reads<kRelease, kAcquire>(); }
POOLCHECK_CASE(IndependentReadsSeqCst, "0", "weak") { return independent_reads<kSeqCst, kSeqCst>(); }
POOLCHECK_CASE(AnUpdateContinuesAReleaseSequence, "0, 1", "weak") { return release_sequence<true>(); }
POOLCHECK_CASE(AStoreEndsAReleaseSequence, "0, race", "weak fibers-only") { return release_sequence<false>(); }
// clang-format on

POOLCHECK_CASE(StoreBufferingFenceAgainstSeqCst, "1, 2, 3", "weak") {
  std::atomic<int> x{0};
  std::atomic<int> y{0};
  int first = 0;
  int second = 0;
  together(
      [&] {
        x.store(1, kRelaxed);
        fence<kSeqCst>();
        first = y.load(kRelaxed);
      },
      [&] {
        y.store(1, kSeqCst);
        second = x.load(kSeqCst);
      });
  return 2 * first + second;
}

// A producer that publishes work and then counts the sleepers, with no fence in between.
POOLCHECK_CASE(AFenceDoesNotMakeUpForTheOtherSides, "0, 1, 2, 3", "weak") {
  std::atomic<int> work{0};
  std::atomic<int> sleepers{0};
  int first = 0;
  int second = 0;
  together(
      [&] {
        work.store(1, kRelease);
        first = sleepers.load(kSeqCst);
      },
      [&] {
        sleepers.fetch_add(1, kSeqCst);
        fence<kSeqCst>();
        second = work.load(kSeqCst);
      });
  return 2 * first + second;
}

// The second thread's fence binds the third, which it releases.
POOLCHECK_CASE(AFenceBindsWhoeverKnowsOfIt, "0", "weak") {
  std::atomic<int> x{0};
  std::atomic<int> y{0};
  std::atomic<bool> relay{false};
  bool missed_y = false;
  bool missed_x = false;
  together(
      [&] {
        x.store(1, kSeqCst);
        missed_y = y.load(kSeqCst) == 0;
      },
      [&] {
        y.store(1, kRelaxed);
        fence<kSeqCst>();
        relay.store(true, kRelaxed);
      },
      [&] { missed_x = relay.load(kAcquire) && x.load(kRelaxed) == 0; });
  return missed_x && missed_y ? 1 : 0;
}

POOLCHECK_CASE(FencesOrderIndependentReads, "0", "weak") {
  std::atomic<int> x{0};
  std::atomic<int> y{0};
  bool x_first = false;
  bool y_first = false;
  const auto sees_first = [](std::atomic<int>& one, std::atomic<int>& other) {
    const int seen = one.load(kRelaxed);
    fence<kSeqCst>();
    return seen == 1 && other.load(kRelaxed) == 0;
  };
  together([&] { x.store(1, kRelaxed); }, [&] { y.store(1, kRelaxed); },
           [&] { x_first = sees_first(x, y); }, [&] { y_first = sees_first(y, x); });
  return x_first && y_first ? 1 : 0;
}

// The writer's fence, and its seq_cst load, come too early to publish anything.
POOLCHECK_CASE(SeqCstPublishesNothingByItself, "0, race", "weak fibers-only") {
  int data = 0;
  std::atomic<bool> flag{false};
  int seen = 0;
  together(
      [&] {
        fence<kSeqCst>();
        data = flag.load(kSeqCst) ? 2 : 1;
        flag.store(true, kRelaxed);
      },
      [&] {
        if (!flag.load(kRelaxed)) return;
        fence<kSeqCst>();
        seen = data;
      });
  return seen;
}

POOLCHECK_CASE(AFutexMayBeHalfOfAnAtomic, "1", "weak") {
  int data = 0;
  std::atomic<std::uint64_t> state{0};
  int seen = 0;
  together(
      [&] {
        data = 1;
        state.fetch_add(1, kRelease);
        syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, 1);
      },
      [&] {
        while (state.load(kAcquire) == 0)
          syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, 0, nullptr);
        seen = data;
      });
  return seen;
}

POOLCHECK_CASE(ReadsOfOnePlaceNeverGoBack, "0, 1, 2, 11, 12, 22", "weak") {
  std::atomic<int> x{0};
  int seen = 0;
  together(
      [&] {
        x.store(1, kRelaxed);
        x.store(2, kRelaxed);
      },
      [&] {
        seen = 10 * x.load(kRelaxed);
        seen += x.load(kRelaxed);
      });
  return seen;
}

// Coherence carries over from the thread that read to the one that it then releases.
POOLCHECK_CASE(WhatOneReadTheNextCannotMiss, "0", "weak") {
  std::atomic<int> x{0};
  std::atomic<int> relay{0};
  bool missed = false;
  together([&] { x.store(1, kRelaxed); }, [&] { relay.store(x.load(kRelaxed), kRelease); },
           [&] { missed = relay.load(kAcquire) == 1 && x.load(kRelaxed) == 0; });
  return missed ? 1 : 0;
}

POOLCHECK_CASE(FencesPublishPlainData, "0, 1", "weak") {
  int data = 0;
  std::atomic<bool> flag{false};
  int seen = 0;
  together(
      [&] {
        data = 1;
        fence<kRelease>();
        flag.store(true, kRelaxed);
      },
      [&] {
        if (!flag.load(kRelaxed)) return;
        fence<kAcquire>();
        seen = data;
      });
  return seen;
}

POOLCHECK_CASE(UpdatesAreNeverLost, "2", "weak") {
  std::atomic<int> count{0};
  const auto add = [&] { count.fetch_add(1, kRelaxed); };
  together(add, add);
  return count.load(kRelaxed);
}

POOLCHECK_CASE(OnlyAWeakCompareExchangeMayFail, "2, 3", "weak") {
  std::atomic<int> x{0};
  int seen = 0;
  together([&] {
    int expected = 0;
    seen = x.compare_exchange_strong(expected, 0) ? 2 : 0;
    seen += x.compare_exchange_weak(expected, 1) ? 1 : 0;
  });
  return seen;
}

}  // namespace litmus
