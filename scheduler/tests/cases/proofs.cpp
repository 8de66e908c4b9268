// The exhaustive search: its bound is exact, and its reduction loses no outcome.
#include <semaphore.h>
#include <sys/random.h>

#include <array>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <utility>

#include "case.hpp"
#include "poolcheck/scheduler/control.hpp"
#include "together.hpp"

namespace proofs {

// The reader sees 1 and then 2 only if each thread is interrupted, three times in all.
int watch_a_counter() {
  std::atomic<int> counter{0};
  int seen = 0;
  together(
      [&] {
        for (int value = 1; value <= 3; ++value) counter = value;
      },
      [&] {
        seen = 10 * counter;
        seen += counter;
      });
  return seen;
}

POOLCHECK_CASE(NoPreemption, "0, 33", "bound=0 fibers-only") { return watch_a_counter(); }
POOLCHECK_CASE(OnePreemption, "0, 3, 11, 22, 33", "bound=1 fibers-only") {
  return watch_a_counter();
}
POOLCHECK_CASE(TwoPreemptions, "0, 1, 2, 3, 11, 13, 22, 23, 33", "bound=2 fibers-only") {
  return watch_a_counter();
}
POOLCHECK_CASE(ThreePreemptions, "0, 1, 2, 3, 11, 12, 13, 22, 23, 33", "bound=3 fibers-only") {
  return watch_a_counter();
}

struct World {
  std::array<std::atomic<unsigned>, 2> atomics{};
  std::array<std::mutex, 2> mutexes;
  std::array<unsigned, 2> guarded{};
  std::condition_variable changed;
  sem_t units{};
};

// Performs one instruction, and returns what the thread saw.
unsigned perform(World& world, unsigned instruction, unsigned value) {
  const unsigned which = instruction & 1;
  const bool is_weak = (instruction & 2) != 0;
  std::atomic<unsigned>& atomic = world.atomics[which];
  std::mutex& mutex = world.mutexes[which];
  switch (instruction / 4 % 13) {
    case 0:
    case 1: return is_weak ? atomic.load(std::memory_order_relaxed) : atomic.load();
    case 2:
    case 3:
      is_weak ? atomic.store(value, std::memory_order_release) : atomic.store(value);
      return 0;
    case 4: return atomic.fetch_add(value);
    case 5: {
      unsigned expected = 0;
      return atomic.compare_exchange_weak(expected, value) ? 1 : 2 + expected;
    }
    case 6: {
      const std::lock_guard lock(mutex);
      return std::exchange(world.guarded[which], value);
    }
    case 7: {
      const std::unique_lock lock(mutex, std::try_to_lock);
      return lock ? 1 + world.guarded[which] : 0;
    }
    case 8: {
      std::unique_lock lock(world.mutexes[0]);
      if (is_weak)
        return static_cast<unsigned>(world.changed.wait_for(lock, std::chrono::seconds(1)));
      if (world.guarded[0] == 0) world.changed.wait(lock);
      return world.guarded[0];
    }
    case 9: is_weak ? world.changed.notify_one() : world.changed.notify_all(); return 0;
    case 10: return static_cast<unsigned>(sem_post(&world.units));
    case 11: return static_cast<unsigned>(sem_trywait(&world.units));
    default: std::atomic_thread_fence(std::memory_order_seq_cst); return 0;
  }
}

// Three threads of random instructions. The status is a hash of all that they saw.
int run_generated_program() {
  poolcheck::scheduler::checkpoint();
  std::array<std::array<std::uint8_t, 3>, 3> code{};
  if (getrandom(&code, sizeof code, 0) < 0) return 0;
  World world;
  sem_init(&world.units, 0, 0);
  std::array<unsigned, 3> seen{};
  const auto interpret = [&](unsigned thread) {
    for (const unsigned instruction : code[thread]) {
      seen[thread] = seen[thread] * 31 + perform(world, instruction, thread + 1);
    }
  };
  together([&] { interpret(0); }, [&] { interpret(1); }, [&] { interpret(2); });
  unsigned status = 0;
  for (const unsigned part :
       {seen[0], seen[1], seen[2], world.atomics[0].load(), world.atomics[1].load()}) {
    status = status * 1'000'003 + part;
  }
  poolcheck::scheduler::finish(static_cast<int>(status));
}

POOLCHECK_CASE(ReductionMatchesEnumeration, "the same from fewer schedules",
               "programs=100 fibers-only") {
  return run_generated_program();
}
POOLCHECK_CASE(ReductionMatchesEnumerationWithFaults, "the same from fewer schedules",
               "programs=60 weak spurious timeouts fibers-only") {
  return run_generated_program();
}

}  // namespace proofs
