// rvaser/thread_pool: a queue for each worker, and futures.
// poolcheck-package: libthread-pool-dev
#include <poolcheck/adapter.hpp>
#include <thread_pool/thread_pool.hpp>

struct RvaserAdapter {
  // A worker sleeps on its own queue, even while another's holds tasks.
  static constexpr poolcheck::Contract contract{.work_conserving = false};
  explicit RvaserAdapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
  auto submit(poolcheck::Task task) { return pool.Submit(std::move(task)); }
  thread_pool::ThreadPool pool;
};
POOLCHECK_POOL(RvaserAdapter);
