// Each primitive: correct use shows no failure, and misuse shows the failure that it can cause.
#include <semaphore.h>
#include <threads.h>

#include <atomic>
#include <barrier>
#include <condition_variable>
#include <future>
#include <latch>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

#include "case.hpp"
#include "together.hpp"

using namespace std::chrono_literals;

POOLCHECK_CASE(MutexOrdersAccesses, "2", "") {
  std::mutex mutex;
  int count = 0;
  const auto add = [&] {
    const std::lock_guard lock(mutex);
    ++count;
  };
  together(add, add);
  return count;
}

POOLCHECK_CASE(OppositeLockOrdersDeadlock, "0, deadlock", "") {
  std::mutex first;
  std::mutex second;
  const auto lock_both = [](std::mutex& outer, std::mutex& inner) {
    const std::lock_guard one(outer);
    const std::lock_guard two(inner);
  };
  together([&] { lock_both(first, second); }, [&] { lock_both(second, first); });
  return 0;
}

POOLCHECK_CASE(TryLockCanFail, "0, 1", "") {
  std::mutex mutex;
  bool got = false;
  together([&] { const std::lock_guard lock(mutex); },
           [&] { got = std::unique_lock(mutex, std::try_to_lock).owns_lock(); });
  return got ? 1 : 0;
}

POOLCHECK_CASE(RecursiveAndTimedMutexes, "0, 1", "") {
  std::recursive_timed_mutex mutex;
  bool got = false;
  together(
      [&] {
        const std::lock_guard outer(mutex);
        const std::lock_guard inner(mutex);
        std::this_thread::sleep_for(2s);
      },
      [&] { got = std::unique_lock(mutex, 1s).owns_lock(); });
  return got ? 1 : 0;
}

POOLCHECK_CASE(UnlockOfAFreeMutexIsACrash, "crash", "schedules=3") {
  together([] { std::mutex().unlock(); });
  return 0;
}

POOLCHECK_CASE(ReadersAndWriterAreOrdered, "0, 1, 2", "") {
  std::shared_mutex mutex;
  int value = 0;
  std::atomic<int> saw{0};
  const auto read = [&] {
    const std::shared_lock lock(mutex);
    saw += value;
  };
  together(read, read, [&] {
    const std::lock_guard lock(mutex);
    value = 1;
  });
  return saw;
}

POOLCHECK_CASE(WritingUnderAReadLockRaces, "race", "schedules=50") {
  std::shared_mutex mutex;
  int value = 0;
  const auto write = [&] {
    const std::shared_lock lock(mutex);
    ++value;
  };
  together(write, write);
  return value;
}

POOLCHECK_CASE(FlagSetOutsideTheMutexLosesTheWakeUp, "0, deadlock", "") {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> stop{false};
  together(
      [&] {
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return stop.load(); });
      },
      [&] {
        stop = true;
        changed.notify_all();
      });
  return 0;
}

static int wait_without_rechecking(std::chrono::seconds limit) {
  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  bool seen = false;
  together(
      [&] {
        std::unique_lock lock(mutex);
        if (!ready) changed.wait_for(lock, limit);
        seen = ready;
      },
      [&] {
        const std::lock_guard lock(mutex);
        ready = true;
        changed.notify_one();
      });
  return seen ? 1 : 0;
}
POOLCHECK_CASE(WaitsAreFaithfulByDefault, "1", "") { return wait_without_rechecking(5s); }
POOLCHECK_CASE(WaitsMayWakeSpuriously, "0, 1", "spurious") { return wait_without_rechecking(5s); }
POOLCHECK_CASE(WaitsMayTimeOutEarly, "0, 1", "timeouts") { return wait_without_rechecking(5s); }

POOLCHECK_CASE(NotifyOneMayWakeEitherWaiter, "1, 2", "") {
  std::mutex mutex;
  std::condition_variable changed;
  int first = 0;
  const auto wait = [&](int name) {
    std::unique_lock lock(mutex);
    changed.wait(lock);
    if (first == 0) first = name;
    changed.notify_one();
  };
  together([&] { wait(1); },
           [&] {
             std::this_thread::sleep_for(1s);
             wait(2);
           },
           [&] {
             std::this_thread::sleep_for(2s);
             changed.notify_one();
           });
  return first;
}

POOLCHECK_CASE(DestroyingAConditionUnderAWaiterBlocks, "deadlock", "schedules=20") {
  std::mutex mutex;
  auto* changed = new std::condition_variable;
  together(
      [&] {
        std::unique_lock lock(mutex);
        changed->wait(lock);
      },
      [&] {
        std::this_thread::sleep_for(1s);
        delete changed;
      });
  return 0;
}

POOLCHECK_CASE(SemaphoresBarriersAndSpinLocks, "4", "spurious") {
  sem_t ready;
  pthread_barrier_t barrier;
  pthread_spinlock_t spin{};
  sem_init(&ready, 0, 0);
  pthread_barrier_init(&barrier, nullptr, 2);
  pthread_spin_init(&spin, 0);
  int value = 0;
  const auto add = [&] {
    pthread_barrier_wait(&barrier);
    pthread_spin_lock(&spin);
    ++value;
    pthread_spin_unlock(&spin);
  };
  together(
      [&] {
        value = 1;
        sem_post(&ready);
        add();
      },
      [&] {
        sem_wait(&ready);
        ++value;
        add();
      });
  return value;
}

POOLCHECK_CASE(Cpp20Primitives, "4", "spurious weak") {
  std::latch latch(1);
  std::barrier barrier(2);
  std::binary_semaphore semaphore(0);
  std::atomic<int> flag{0};
  int value = 0;
  together(
      [&] {
        ++value;
        latch.count_down();
        barrier.arrive_and_wait();
        ++value;
        semaphore.release();
        flag.wait(0);
      },
      [&] {
        latch.wait();
        ++value;
        barrier.arrive_and_wait();
        semaphore.acquire();
        ++value;
        flag = 1;
        flag.notify_one();
      });
  return value;
}

POOLCHECK_CASE(AnExceptionThroughAFutureIsNoRace, "4", "spurious weak") {
  std::promise<int> promise;
  std::future<int> future = promise.get_future();
  int length = 0;
  together(
      [&] {
        std::promise<int>(std::move(promise))
            .set_exception(std::make_exception_ptr(std::runtime_error("oops")));
      },
      [&] {
        try {
          future.get();
        } catch (const std::runtime_error& error) {
          while (error.what()[length] != 0) ++length;
        }
      });
  return length;
}

POOLCHECK_CASE(AsyncRunsOnAThread, "42", "spurious weak") {
  return std::async(std::launch::async, [] { return 42; }).get();
}

POOLCHECK_CASE(CallOnceTriesAgainAfterAThrow, "2", "") {
  std::once_flag once;
  int attempts = 0;
  const auto attempt = [&] {
    try {
      std::call_once(once, [&] {
        if (++attempts == 1) throw 0;
      });
    } catch (int) {
    }
  };
  together(attempt, attempt, attempt);
  return attempts;
}

POOLCHECK_CASE(C11Threads, "7", "") {
  static mtx_t mutex;
  static int value;
  mtx_init(&mutex, mtx_plain);
  const thrd_start_t add = [](void*) {
    mtx_lock(&mutex);
    ++value;
    mtx_unlock(&mutex);
    return 5;
  };
  thrd_t thread{};
  thrd_create(&thread, add, nullptr);
  add(nullptr);
  int result = 0;
  thrd_join(thread, &result);
  return result + value;
}
