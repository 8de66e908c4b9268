// boost::asio::thread_pool.
// poolcheck-package: libboost-dev
#include <utility>  // Boost 1.74 uses std::exchange without including it.

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <poolcheck/adapter.hpp>

struct AsioAdapter {
  // The destructor calls stop(), and post() has no way to refuse.
  static constexpr poolcheck::Contract contract{.destructor = poolcheck::Backlog::dropped,
                                                .after_close = poolcheck::AfterClose::ignores};
  explicit AsioAdapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
  void submit(poolcheck::Task task) { boost::asio::post(pool, std::move(task)); }
  void drain() { pool.join(); }
  void cancel() {
    pool.stop();
    pool.join();
  }
  boost::asio::thread_pool pool;
};
POOLCHECK_POOL(AsioAdapter);
