// Eigen::ThreadPool, which steals work.
// poolcheck-package: libeigen3-dev
// poolcheck-pkg-config: eigen3
#include <poolcheck/adapter.hpp>
#include <unsupported/Eigen/CXX11/ThreadPool>

struct EigenAdapter {
  // Each worker's queue holds 1,024 tasks, and one more runs on the caller. Cancel() only asks.
  static constexpr poolcheck::Contract contract{.when_full = poolcheck::WhenFull::caller_runs,
                                                .exact_capacity = false};
  explicit EigenAdapter(const poolcheck::Setup& setup) : pool(static_cast<int>(setup.workers)) {}
  void submit(poolcheck::Task task) { pool.Schedule(std::move(task)); }
  Eigen::ThreadPool pool;
};
POOLCHECK_POOL(EigenAdapter);
