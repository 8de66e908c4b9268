#pragma once

#include <atomic>

namespace poolcheck::properties::driver {

inline bool threads_take_turns();

// A value that the driver's threads share: sequentially consistent on free threads. Under control
// only one runs at a time, and locked instructions would be half of what the driver costs.
template <class T>
class Shared {
 public:
  constexpr explicit Shared(T value) : value_(value) {}

  operator T() const { return value_.load(); }
  Shared& operator=(T value) {
    exchange(value);
    return *this;
  }
  T operator++() { return add(1); }
  T operator--() { return add(static_cast<T>(-1)); }

  T exchange(T value) {
    if (!threads_take_turns()) [[unlikely]] {
      return value_.exchange(value);
    }
    const T old = value_.load(std::memory_order_relaxed);
    value_.store(value, std::memory_order_relaxed);
    return old;
  }

 private:
  T add(T amount) {
    if (!threads_take_turns()) [[unlikely]] {
      return value_ += amount;
    }
    const T sum = value_.load(std::memory_order_relaxed) + amount;
    value_.store(sum, std::memory_order_relaxed);
    return sum;
  }

  std::atomic<T> value_;
};

}  // namespace poolcheck::properties::driver
