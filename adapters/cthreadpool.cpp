// C-Thread-Pool (thpool.h).
// poolcheck-package: cthreadpool-dev
// poolcheck-sources: /usr/share/cthreadpool/thpool.c
// poolcheck-flags: -I/usr/include/cthreadpool
#include <cthreadpool/thpool.h>

#include <poolcheck/adapter.hpp>
#include <stdexcept>

struct CThreadPoolAdapter {
  // thpool_destroy waits only for the jobs that are running. thpool_pause is left out: it stops
  // running jobs too, with a signal.
  static constexpr poolcheck::Contract contract{.destructor = poolcheck::Backlog::dropped,
                                                .after_close = poolcheck::AfterClose::undefined,
                                                .threads = poolcheck::Threads::detached};
  explicit CThreadPoolAdapter(const poolcheck::Setup& setup)
      : pool(thpool_init(static_cast<int>(setup.workers))) {
    if (pool == nullptr) throw std::runtime_error("thpool_init failed");
  }
  ~CThreadPoolAdapter() { thpool_destroy(pool); }
  bool submit(poolcheck::Task task) const {
    return thpool_add_work(pool, poolcheck::Task::run, task.release()) == 0;
  }
  void wait_idle() const { thpool_wait(pool); }
  threadpool pool;
};
POOLCHECK_POOL(CThreadPoolAdapter);
