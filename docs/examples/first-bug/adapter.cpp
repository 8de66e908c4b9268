#include <poolcheck/adapter.hpp>

#include "thread_pool.hpp"

struct Adapter {
  static constexpr poolcheck::Contract contract{};
  explicit Adapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
  void submit(poolcheck::Task task) { pool.post(std::move(task)); }
  ThreadPool pool;
};
POOLCHECK_POOL(Adapter);
