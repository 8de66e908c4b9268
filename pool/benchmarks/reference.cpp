#include "poolcheck/parallel.hpp"
#include "poolcheck/thread_pool.hpp"
#include "workloads.hpp"

namespace poolcheck::pool::bench {
namespace {

// Every other option is the default.
template <std::size_t Capacity, Overflow WhenFull = Overflow::block>
struct Reference : Peer<Reference<Capacity, WhenFull>> {
  explicit Reference(std::size_t workers)
      : pool({.workers = workers, .capacity = Capacity, .when_full = WhenFull}) {}
  void post(auto task) { pool.post(std::move(task)); }
  void post_bounded(auto task) { pool.post(std::move(task)); }
  auto submit(auto task) { return pool.submit(std::move(task)); }
  void loop(int count, std::size_t /*workers*/, auto body) { parallel_for(pool, 0, count, body); }
  ThreadPool pool;
};
using Default = Reference<kDefaultCapacity>;

int fibonacci(ThreadPool& pool, int n) {
  if (n < 2) return n;
  int left = 0;
  int right = 0;
  parallel_invoke(
      pool, [&] { left = fibonacci(pool, n - 1); }, [&] { right = fibonacci(pool, n - 2); });
  return left + right;
}

int fibonacci_by_futures(ThreadPool& pool, int n) {
  if (n < 2) return n;
  auto left = pool.submit(fibonacci_by_futures, std::ref(pool), n - 1);
  const int right = fibonacci_by_futures(pool, n - 2);
  return left.get() + right;
}

}  // namespace

void add_reference() {
  add_common<Default>(kReference);
  // No peer ever makes its producer wait, and with this capacity nor does the pool.
  add_floods<Reference<kLargestFlood>>("poolcheck-roomy");
  // Eigen's policy, which gives a flood its producers' share of the CPUs as well as its workers'.
  add_floods<Reference<kDefaultCapacity, Overflow::caller_runs>>("poolcheck-caller-runs");
  add_bounded<Reference<Default::kBound>>(kReference);
  for (const auto& [work, fork] : {std::pair("fork-join", &fibonacci),
                                   std::pair("fork-join-by-futures", &fibonacci_by_futures)}) {
    add_fork_join<Default>(work, kReference, [fork = fork](Default& subject, int n) {
      return subject.pool.submit(fork, std::ref(subject.pool), n).get();
    });
  }
  add_work<Default>("idle-cpu", kReference,
                    [](Default& /*pool*/, std::size_t /*workers*/) { return cpu_while_idle(); });
}

}  // namespace poolcheck::pool::bench
