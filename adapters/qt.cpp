// Qt 6's QThreadPool.
// poolcheck-package: qt6-base-dev
// poolcheck-pkg-config: Qt6Core
// poolcheck-flags: -fPIC -DQT_NO_KEYWORDS
#include <QThreadPool>
#include <poolcheck/adapter.hpp>

struct QtAdapter {
  // Threads start when they are needed and expire when they are not. All members are thread-safe,
  // and the destructor blocks until every runnable has completed.
  static constexpr poolcheck::Contract contract{.threads = poolcheck::Threads::detached,
                                                .elastic = true};
  explicit QtAdapter(const poolcheck::Setup& setup) {
    pool.setMaxThreadCount(static_cast<int>(setup.max_workers));
    pool.setExpiryTimeout(static_cast<int>(setup.keep_alive.count()));
  }
  void submit(poolcheck::Task task) {
    pool.start([task = std::move(task)] { task(); });
  }
  void wait_idle() { pool.waitForDone(); }
  bool wait_idle_for(std::chrono::milliseconds timeout) {
    return pool.waitForDone(static_cast<int>(timeout.count()));
  }
  void purge() { pool.clear(); }
  QThreadPool pool;
};
POOLCHECK_POOL(QtAdapter);
