#include "subject.hpp"

#include <new>
#include <thread>

namespace poolcheck::properties::bench {

std::vector<detail::PoolTable>& variants() {
  static std::vector<detail::PoolTable> all;
  return all;
}

Subject::Subject(const detail::PoolTable& table, std::size_t workers, std::size_t capacity,
                 std::size_t most_futures)
    : table_(table),
      pool_(table.construct({.workers = workers,
                             .capacity = capacity,
                             .max_workers = workers,
                             .keep_alive = std::chrono::seconds(10)})) {
  if (table.submit.future_size == 0) return;
  futures_ = static_cast<std::byte*>(operator new (
      table.submit.future_size* most_futures, std::align_val_t{table.submit.future_alignment}));
}

bool Subject::submit(detail::TaskHandle task) {
  try {
    if (!table_.submit.submit(pool_, {task, future(kept_), {}, nullptr})) return false;
  } catch (...) {
    return false;
  }
  if (futures_ == nullptr) return true;
  if (table_.is_refusal != nullptr && table_.submit.is_ready(future(kept_))) {
    bool refused = false;
    try {
      table_.submit.get(future(kept_));
    } catch (...) {
      refused = table_.is_refusal(std::current_exception());
    }
    table_.submit.destroy(future(kept_));
    return !refused;
  }
  ++kept_;
  return true;
}

void Subject::insist(detail::TaskHandle task) {
  while (!submit(task)) std::this_thread::yield();
}

void Subject::prompt() {
  const bool lazy = table_.contract.caller_helps && table_.contract.threads == Threads::shared;
  if (lazy && table_.wait_idle != nullptr) table_.wait_idle(pool_);
}

void Subject::drop_futures() {
  while (kept_ > 0) table_.submit.destroy(future(--kept_));
}

std::size_t Subject::unresolved_futures() const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < kept_; ++i) count += table_.submit.is_ready(future(i)) ? 0 : 1;
  return count;
}

}  // namespace poolcheck::properties::bench

bool poolcheck::detail::register_pool(const PoolTable& table) {
  properties::bench::variants().push_back(table);
  return true;
}
