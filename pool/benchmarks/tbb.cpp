#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <oneapi/tbb/task_arena.h>

#include "workloads.hpp"

namespace poolcheck::pool::bench {
namespace {

// Tasks go through an arena's shared queue. A task group need not run a task until someone waits
// for the group, so it now and then hangs a producer that waits for a future instead.
struct Tbb : Peer<Tbb> {
  static constexpr int kProducers = 4;

  explicit Tbb(std::size_t workers)
      : limit(tbb::global_control::max_allowed_parallelism, workers + 1),
        arena(static_cast<int>(workers) + kProducers, kProducers),
        team(static_cast<int>(workers)) {
    loop(256, workers, [](int /*index*/) { burn(1000); });  // Warms `team` up.
  }

  void post(auto task) { arena.enqueue(std::move(task)); }
  void loop(int count, std::size_t /*workers*/, auto body) {
    team.execute([&] { tbb::parallel_for(0, count, body); });
  }

  tbb::global_control limit;
  tbb::task_arena arena;
  tbb::task_arena team;  // For work in which the caller is one of the workers.
};

int fibonacci(int n) {
  if (n < 2) return n;
  int left = 0;
  int right = 0;
  tbb::parallel_invoke([&] { left = fibonacci(n - 1); }, [&] { right = fibonacci(n - 2); });
  return left + right;
}

}  // namespace

void add_tbb() {
  add_common<Tbb>("oneTBB");
  add_bounded<Tbb>("oneTBB");
  for (const char* work : {"fork-join", "fork-join-by-futures"}) {
    add_fork_join<Tbb>(work, "oneTBB", [](Tbb& pool, int n) {
      return pool.team.execute([n] { return fibonacci(n); });
    });
  }
}

}  // namespace poolcheck::pool::bench
