// Scheduler memory that lasts for one schedule.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "core/mapped.hpp"

namespace poolcheck::scheduler {

class Arena {
 public:
  // Not zeroed.
  template <class T>
  T* allocate(std::size_t count = 1) {
    const std::size_t bytes = align_up(count * sizeof(T), 16);
    if (next_ + bytes > end_) [[unlikely]] {
      open();
    }
    return reinterpret_cast<T*>(std::exchange(next_, next_ + bytes));
  }
  void reset() { next_ = begin_; }

 private:
  static constexpr std::size_t kCapacity = std::size_t{16} << 30;

  [[gnu::noinline]] void open() {
    if (begin_ != 0) die("a table is full");
    next_ = begin_ = reinterpret_cast<std::uintptr_t>(reserve(kCapacity));
    end_ = begin_ + kCapacity;
  }

  std::uintptr_t begin_ = 0;
  std::uintptr_t next_ = 0;
  std::uintptr_t end_ = 0;
};

inline constinit Arena arena;

}  // namespace poolcheck::scheduler
