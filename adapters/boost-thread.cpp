// boost::basic_thread_pool.
// poolcheck-package: libboost-thread-dev
// poolcheck-flags: -DBOOST_THREAD_VERSION=5 -lboost_thread
#include <boost/thread/executors/basic_thread_pool.hpp>
#include <poolcheck/adapter.hpp>

struct BoostThreadAdapter {
  // Every closure completes before the destructor does, a closed pool's submit throws, and a
  // closure that throws ends the program: the default contract.
  static constexpr poolcheck::Contract contract{};
  explicit BoostThreadAdapter(const poolcheck::Setup& setup)
      : pool(static_cast<unsigned>(setup.workers)) {}
  void submit(poolcheck::Task task) {
    pool.submit([task = std::move(task)] { task(); });
  }
  void close() { pool.close(); }
  void drain() {
    pool.close();
    pool.join();
  }
  boost::basic_thread_pool pool;
};
POOLCHECK_POOL(BoostThreadAdapter);
