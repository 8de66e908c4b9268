#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include "workloads.hpp"

namespace poolcheck::pool::bench {
namespace {

struct Asio : Peer<Asio> {
  explicit Asio(std::size_t workers) : pool(workers) {}
  void post(auto task) { boost::asio::post(pool, std::move(task)); }
  boost::asio::thread_pool pool;
};

}  // namespace

void add_asio() {
  add_common<Asio>("Asio");
  add_bounded<Asio>("Asio");
}

}  // namespace poolcheck::pool::bench
