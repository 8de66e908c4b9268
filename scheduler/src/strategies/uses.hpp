// Which places in the code have been seen to read and to write which objects. Each pair is listed
// once, so that one thread's read counts as much as that of a hundred.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>

#include "core/announcements.hpp"

namespace poolcheck::scheduler {

// A lock both reads and writes.
constexpr bool is_read(OperationKind kind) {
  using enum OperationKind;
  return kind == load || kind == update || kind == lock || kind == try_lock || kind == read_lock ||
         kind == acquire || kind == access;
}

struct Use {
  ObjectKey object;
  Place place;
};

class Uses {
 public:
  void begin_schedule() { loaded_.reset(); }

  void clear() {
    listed_.reset();
    reads_.count = writes_.count = rewrites_.count = 0;
  }

  void add(Use use, OperationKind kind, ThreadId thread) {
    const std::size_t pair = (use.object / 4 + thread * 0x9e37U) % loaded_.size();
    const bool follows_load = loaded_[pair];
    loaded_[pair] = kind == OperationKind::load;
    const std::size_t bit = (use.object / 4 ^ use.place * 0x9e37U) % kBits;
    if (listed_[bit]) return;
    listed_[bit] = true;
    if (is_read(kind)) reads_.add(use);
    if (flags_of(kind) != kWrites) return;
    writes_.add(use);
    if (follows_load) rewrites_.add(use);
  }

  [[nodiscard]] std::span<const Use> reads() const { return {reads_.uses.data(), reads_.count}; }
  [[nodiscard]] std::span<const Use> writes() const { return {writes_.uses.data(), writes_.count}; }
  // The writes by a thread that had just loaded the same object.
  [[nodiscard]] std::span<const Use> rewrites() const {
    return {rewrites_.uses.data(), rewrites_.count};
  }

 private:
  static constexpr std::size_t kBits = 1 << 13;

  struct List {
    std::array<Use, 1024> uses;
    std::size_t count;

    void add(Use use) {
      if (count < uses.size()) uses[count++] = use;
    }
  };

  std::bitset<kBits> listed_;
  std::bitset<1024> loaded_;  // By object and thread: its latest operation there was a load.
  List reads_{};
  List writes_{};
  List rewrites_{};
};

}  // namespace poolcheck::scheduler
