// One live pool behind an adapter, with the futures that it has given.
#pragma once

#include <cstddef>
#include <vector>

#include "poolcheck/properties/pool_table.hpp"

namespace poolcheck::properties::bench {

// The program's adapters, in the order of their registration.
std::vector<detail::PoolTable>& variants();

// Used from one thread. It frees nothing unasked, since the process ends with the measurement.
class Subject {
 public:
  // At most `most_futures` are kept at a time.
  Subject(const detail::PoolTable& table, std::size_t workers, std::size_t capacity,
          std::size_t most_futures);

  // False if refused.
  bool submit(detail::TaskHandle task);
  // Tries again until it is accepted.
  void insist(detail::TaskHandle task);

  // For a pool that may run nothing until somebody waits.
  void prompt();

  void drop_futures();
  std::size_t unresolved_futures() const;

  void call(void (*member)(void*)) { member(pool_); }

 private:
  void* future(std::size_t index) const { return futures_ + index * table_.submit.future_size; }

  const detail::PoolTable& table_;
  std::byte* futures_ = nullptr;
  std::size_t kept_ = 0;
  void* pool_;
};

}  // namespace poolcheck::properties::bench
