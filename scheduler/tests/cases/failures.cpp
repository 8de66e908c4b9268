// Crashes, bad memory accesses and spins end a schedule, never the process.
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <thread>

#include "case.hpp"
#include "together.hpp"

using namespace std::chrono_literals;

POOLCHECK_CASE(AnEscapingExceptionIsACrash, "crash", "schedules=20") {
  together([] { throw 1; });
  return 0;
}

POOLCHECK_CASE(ACrashBeforeAnyThreadIsReported, "crash", "schedules=2") { std::abort(); }

POOLCHECK_CASE(ACallThroughNullIsACrash, "0, crash", "schedules=100") {
  std::atomic<void (*)()> function{nullptr};
  together([&] { function = [] {}; }, [&] { function.load()(); });
  return 0;
}

static int recurse(const volatile char* above) {
  volatile char frame[4000];
  frame[0] = *above;
  return frame[0] == 0 ? recurse(frame) + frame[0] : 0;
}

POOLCHECK_CASE(StackOverflowIsACrash, "crash", "schedules=2") {
  together([] { recurse(""); });
  return 0;
}

POOLCHECK_CASE(AStackThatWasAskedForIsOurLimit, "limit", "schedules=2 fibers-only") {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 20);
  pthread_t thread{};
  pthread_create(
      &thread, &attributes, [](void*) { return recurse("") != 0 ? std::malloc(1) : nullptr; },
      nullptr);
  return pthread_join(thread, nullptr);
}

POOLCHECK_CASE(EatingMemoryEndsTheSchedule, "out of memory", "schedules=2 fibers-only") {
  together([] {
    for (void* volatile block = nullptr;;) block = std::malloc(block == nullptr ? 1 : 16 << 20);
  });
  return 0;
}

POOLCHECK_CASE(UnorderedWritesRace, "race", "schedules=50") {
  int value = 0;
  together([&] { value = 1; }, [&] { value = 2; });
  return value;
}

// The write comes while no other thread has ever looked at that frame.
POOLCHECK_CASE(TheFirstLookAtAnotherStackRaces, "race", "schedules=1") {
  std::atomic<int*> shown{nullptr};
  std::atomic<int> seen{0};
  together(
      [&] {
        alignas(8) int local = 1;
        shown.store(&local, std::memory_order_relaxed);
        while (seen.load(std::memory_order_relaxed) == 0) std::this_thread::yield();
      },
      [&] {
        while (shown.load(std::memory_order_relaxed) == nullptr) std::this_thread::yield();
        seen.store(*shown.load(std::memory_order_relaxed), std::memory_order_relaxed);
      });
  return 0;
}

POOLCHECK_CASE(NeighbouringBytesDoNotRace, "3", "") {
  alignas(8) std::array<char, 8> bytes{};
  together([&] { bytes[0] = 1; }, [&] { bytes[1] = 2; });
  return bytes[0] + bytes[1];
}

POOLCHECK_CASE(APlainReadRacesWithAnAtomicWrite, "race", "schedules=50") {
  alignas(8) int value = 0;  // ThreadSanitizer can lose a race in a crowded word.
  alignas(8) int seen = 0;
  together([&] { __atomic_store_n(&value, 1, __ATOMIC_SEQ_CST); }, [&] { seen = value; });
  return seen;
}

// A relaxed flag makes `late` follow `early` in every schedule, and orders nothing.
template <class Early, class Late>
static int in_turn_unordered(Early early, Late late) {
  std::atomic<bool> done{false};
  together(
      [&] {
        early();
        done.store(true, std::memory_order_relaxed);
      },
      [&] {
        while (!done.load(std::memory_order_relaxed)) std::this_thread::yield();
        late();
      });
  return 0;
}

POOLCHECK_CASE(AReadOfOtherBytesHidesNoRace, "race", "schedules=20 fibers-only") {
  alignas(8) static std::array<volatile int, 2> halves{};
  std::mutex mutex;
  return in_turn_unordered(
      [&] {
        const int first = halves[0];
        mutex.lock();
        mutex.unlock();
        return first + halves[1];
      },
      [&] { halves[0] = 1; });
}

POOLCHECK_CASE(ALaterLoadHidesNoAtomicWrite, "race", "schedules=20 fibers-only") {
  alignas(8) static volatile long value = 0;
  return in_turn_unordered(
      [&] {
        __atomic_store_n(&value, 1, __ATOMIC_RELAXED);
        return __atomic_load_n(&value, __ATOMIC_RELAXED);
      },
      [&] { return value + 1; });
}

POOLCHECK_CASE(MemcpyRaces, "race", "schedules=50") {
  std::array<char, 100> bytes{};
  const volatile std::size_t size = bytes.size();
  char seen = 0;
  together([&] { std::memset(bytes.data(), 1, size); }, [&] { seen = bytes[77]; });
  return seen;
}

POOLCHECK_CASE(StringFunctionsRace, "race", "schedules=50") {
  std::array<char, 16> text{};
  const char* volatile word = "word";
  std::size_t length = 0;
  together([&] { std::strncpy(text.data(), word, text.size() - 1); },
           [&] { length = std::strlen(text.data()); });
  return static_cast<int>(length);
}

POOLCHECK_CASE(AnUpdateIsLostOnceTheRaceIsKnown, "1, 2", "skip-races fibers-only") {
  volatile int value = 0;
  const auto add = [&] { value = value + 1; };
  together(add, add);
  return value;
}

// In a coarse schedule no decision parts the guarded update from the racing one.
POOLCHECK_CASE(ARaceAfterAnUnlockReplays, "1, 2", "skip-races fibers-only") {
  std::mutex mutex;
  alignas(64) volatile int guarded = 0;  // Apart, or it would pass for a racy place too.
  alignas(64) volatile int value = 0;
  const auto add = [&] {
    mutex.lock();
    guarded = guarded + 1;
    mutex.unlock();
    value = value + 1;
  };
  together(add, add);
  return value;
}

POOLCHECK_CASE(ARepeatedLoadSeesThatItsMemoryWasFreed, "use after free", "schedules=2") {
  together([] {});
  auto* volatile flag = new std::atomic<int>(0);
  int sum = 0;
  for (int round = 0; round < 8; ++round) {
    sum += flag->load();
    if (round == 6) delete flag;
  }
  return sum;
}

// Every load but the last happens before the write.
POOLCHECK_CASE(ARepeatedLoadRacesWithWhatRanMeanwhile, "race", "schedules=20") {
  static int word = 0;
  static std::atomic<int> turn{0};
  together(
      [] {
        for (int round = 0; round < 4; ++round) __atomic_load_n(&word, __ATOMIC_RELAXED);
        turn.store(1, std::memory_order_release);
        while (turn.load(std::memory_order_relaxed) != 2) sched_yield();
        __atomic_load_n(&word, __ATOMIC_RELAXED);
      },
      [] {
        while (turn.load(std::memory_order_acquire) != 1) sched_yield();
        *static_cast<volatile int*>(&word) = 0;
        turn.store(2, std::memory_order_relaxed);
      });
  return 0;
}

POOLCHECK_CASE(ASleeperWakesOnTimeBesideABusyThread, "0", "schedules=200") {
  static std::atomic<int> rounds{0};
  static std::atomic<bool> woke{false};
  together(
      [] {
        while (!woke) ++rounds;
      },
      [] {
        const timespec nap{0, 2'050};
        for (int naps = 0; naps < 3; ++naps) nanosleep(&nap, nullptr);
        woke = true;
      });
  return 0;
}

POOLCHECK_CASE(ReadingFreedMemory, "use after free", "schedules=20") {
  auto* volatile value = new int(1);
  together([&] { delete value; });
  return *value;
}

POOLCHECK_CASE(FreeingTwice, "use after free", "schedules=20 fibers-only") {
  void* volatile block = std::malloc(8);
  together([&] { std::free(block); });
  std::free(block);
  return 0;
}

POOLCHECK_CASE(NotifyingADestroyedCondition, "use after free", "schedules=20") {
  pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
  together([&] { pthread_cond_destroy(&condition); });
  return pthread_cond_signal(&condition);
}

POOLCHECK_CASE(TheLastOwnerFreesSafely, "0", "weak") {
  auto shared = std::make_shared<int>(0);
  auto first = shared;
  auto second = std::move(shared);
  const auto drop = [](std::shared_ptr<int>& owner) {
    if (*owner == 0) owner.reset();
  };
  together([&] { drop(first); }, [&] { drop(second); });
  return 0;
}

POOLCHECK_CASE(ASpinEndsWhenTheFlagIsSet, "0", "weak schedules=300") {
  std::atomic<bool> flag{false};
  together(
      [&] {
        while (!flag.load(std::memory_order_relaxed)) {
        }
      },
      [&] {
        std::this_thread::sleep_for(20ms);
        flag.store(true, std::memory_order_relaxed);
      });
  return 0;
}

POOLCHECK_CASE(ASpinOnAVolatileFlagYields, "0", "unchecked schedules=100") {
  volatile bool flag = false;
  together(
      [&] {
        while (!flag) {
        }
      },
      [&] { flag = true; });
  return 0;
}

POOLCHECK_CASE(ALoopOnTheClockEnds, "0", "schedules=3") {
  together([] {
    for (const time_t end = time(nullptr) + 3600; time(nullptr) < end;) {
    }
  });
  return 0;
}

POOLCHECK_CASE(ASpinnerThatCountsLetsOthersRun, "0", "schedules=100") {
  std::atomic<bool> flag{false};
  std::atomic<long> rounds{0};
  together(
      [&] {
        while (!flag) ++rounds;
      },
      [&] { flag = true; });
  return 0;
}

// Strategy 7 is `delay`. One thread must be held between its check and its write while the other
// takes many steps.
POOLCHECK_CASE(ADelayFindsAStaleCheckAtOnce, "0, 1", "strategy=7 schedules=12 fibers-only") {
  std::atomic<bool> taken{false};
  std::atomic<int> owners{0};
  std::atomic<int> chores{0};
  together(
      [&] {
        if (taken) return;
        taken = true;
        ++owners;
      },
      [&] {
        while (++chores < 40) {
        }
        if (!taken.exchange(true)) ++owners;
      });
  return owners - 1;
}

POOLCHECK_CASE(AnEndlessSpinIsALivelock, "livelock", "schedules=3") {
  std::atomic<bool> flag{false};
  together([&] {
    while (!flag) std::this_thread::yield();
  });
  return 0;
}

POOLCHECK_CASE(EndlessPollingIsALivelock, "livelock", "schedules=3") {
  std::atomic<bool> flag{false};
  together([&] {
    while (!flag) std::this_thread::sleep_for(10ms);
  });
  return 0;
}

POOLCHECK_CASE(AnEmptyEndlessLoopIsALivelock, "livelock", "schedules=1") {
  together([] {
    for (;;) asm volatile("");
  });
  return 0;
}

POOLCHECK_CASE(LongWorkIsNoLivelock, "0", "schedules=2") {
  std::atomic<int> count{0};
  together([&] {
    while (++count < 200'000) {
    }
  });
  return 0;
}

// The waiter checks for work only while it spins, so it must be allowed to finish its spin.
POOLCHECK_CASE(SpinThenParkLosesAWakeUp, "0, deadlock", "") {
  std::atomic<bool> work{false};
  std::mutex mutex;
  std::condition_variable changed;
  together(
      [&] {
        for (int round = 0; round < 500; ++round) {
          if (work) return;
        }
        std::unique_lock lock(mutex);
        changed.wait(lock);
      },
      [&] {
        const std::lock_guard lock(mutex);
        work = true;
        changed.notify_one();
      });
  return 0;
}
