#include <unsupported/Eigen/CXX11/ThreadPool>

#include "workloads.hpp"

namespace poolcheck::pool::bench {
namespace {

// When a worker's queue of 1,024 is full, Eigen runs the task on the submitting thread.
struct EigenPool : Peer<EigenPool> {
  explicit EigenPool(std::size_t workers) : pool(static_cast<int>(workers)) {}
  void post(auto task) { pool.Schedule(std::move(task)); }
  Eigen::ThreadPool pool;
};

}  // namespace

void add_eigen() {
  add_common<EigenPool>("Eigen");
  add_bounded<EigenPool>("Eigen");
}

}  // namespace poolcheck::pool::bench
