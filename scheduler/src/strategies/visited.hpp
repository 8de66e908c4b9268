// The states that an exhaustive search has reached, and with how much of its bound left.
#pragma once

#include <cstdint>
#include <utility>

#include "core/mapped.hpp"

namespace poolcheck::scheduler {

class Visited {
 public:
  void clear() {
    if (count_ != 0) wipe(slots_.begin(), slots_.size() * sizeof(std::uint64_t));
    slots_.resize(kFirstSize);
    count_ = 0;
  }

  // False if the state has been reached before with at least this allowance.
  bool add(std::uint64_t state, std::uint32_t allowance) {
    const std::uint64_t entry = (state & ~kAllowanceMask) | (kAllowanceMask + 1) | allowance;
    std::uint64_t& slot = slot_for(entry);
    if (slot >= entry) return false;
    // A full table only stops remembering, which costs time but misses nothing.
    if (slot == 0 && count_ == kLastSize / 2) return true;
    count_ += slot == 0 ? 1 : 0;
    slot = entry;
    if (count_ > slots_.size() / 2) grow();
    return true;
  }

 private:
  static constexpr std::uint64_t kAllowanceMask = 15;
  static constexpr std::size_t kFirstSize = 1 << 10;
  static constexpr std::size_t kLastSize = 1 << 26;

  std::uint64_t& slot_for(std::uint64_t entry) {
    for (std::size_t index = entry >> 32;; ++index) {
      std::uint64_t& slot = slots_[index & (slots_.size() - 1)];
      if (slot == 0 || (slot ^ entry) <= kAllowanceMask) return slot;
    }
  }

  void grow() {
    for (std::uint64_t& slot : slots_) {
      if (slot != 0) moving_.push_back(std::exchange(slot, 0));
    }
    slots_.resize(4 * slots_.size());
    for (const std::uint64_t entry : moving_) slot_for(entry) = entry;
    moving_.clear();
  }

  ReservedVector<std::uint64_t, kLastSize> slots_;
  ReservedVector<std::uint64_t, kLastSize> moving_;
  std::size_t count_ = 0;
};

}  // namespace poolcheck::scheduler
