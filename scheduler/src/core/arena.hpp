// Scheduler memory that lasts for one schedule.
#pragma once

#include <cstddef>

#include "core/mapped.hpp"

namespace poolcheck::scheduler {

class Arena {
 public:
  // Not zeroed.
  template <class T>
  T* allocate(std::size_t count = 1) {
    const std::size_t used = bytes_.size();
    bytes_.resize(used + align_up(count * sizeof(T), 16));
    return reinterpret_cast<T*>(&bytes_[used]);
  }
  void reset() { bytes_.clear(); }

 private:
  ReservedVector<std::byte, std::size_t{16} << 30> bytes_;
};

inline constinit Arena arena;

}  // namespace poolcheck::scheduler
