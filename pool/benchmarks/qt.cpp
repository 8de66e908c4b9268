#include <QThreadPool>

#include "workloads.hpp"

namespace poolcheck::pool::bench {
namespace {

struct QtPool : Peer<QtPool> {
  explicit QtPool(std::size_t workers) { pool.setMaxThreadCount(static_cast<int>(workers)); }
  void post(auto task) { pool.start(std::move(task)); }
  QThreadPool pool;
};

}  // namespace

void add_qt() {
  add_common<QtPool>("Qt");
  add_bounded<QtPool>("Qt");
}

}  // namespace poolcheck::pool::bench
