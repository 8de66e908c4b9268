// The four records of a cell, in the lanes of a vector. Each question is that of Record, put to all
// at once; a record of an earlier schedule counts as none.
#pragma once

#include <smmintrin.h>

#include "fibers/shadow.hpp"

namespace poolcheck::scheduler {

// A comparison gives -1 for yes and 0 for no.
using Flags [[gnu::vector_size(4 * sizeof(int))]] = int;

inline bool any_of(Flags flags) { return _mm_movemask_ps(__m128(flags)) != 0; }

// For numbers below 65,536.
inline std::uint32_t least_of(Flags numbers) {
  return _mm_extract_epi16(_mm_minpos_epu16(__m128i(numbers | ~0xffff)), 0);
}

class Records {
 public:
  explicit Records(const Cell& cell)
      : cell_(cell),
        live_(ticks_of(cell) >= run.first_tick),
        ticks_(ticks_of(cell) & TickBlock(live_)),
        details_(Flags(__builtin_shufflevector(half(cell, 0), half(cell, 1), 0, 2, 4, 6)) & live_) {
  }

  static bool is_any_live(const Cell& first, const Cell& second, Tick last_stale) {
    const TickBlock stale = {~0U, last_stale, ~0U, last_stale};
    const TickBlock latest = latest_of(latest_of(half(first, 0), half(first, 1)),
                                       latest_of(half(second, 0), half(second, 1)));
    return _mm_movemask_ps(__m128(latest_of(latest, stale) == stale)) != 0xf;
  }

  [[nodiscard]] Flags are_unknown_to(const ThreadClock& clock) const {
    return ticks_ > TickBlock{clock[cell_[0].thread()], clock[cell_[1].thread()],
                              clock[cell_[2].thread()], clock[cell_[3].thread()]};
  }
  [[nodiscard]] Flags write() const { return (details_ & Record::kWriting) != 0; }
  [[nodiscard]] Flags conflict_with(Record access) const {
    constexpr int kBoth = Record::kWriting | Record::kPlain;
    return ((details_ & access.bytes()) != 0) & (((details_ | access.details()) & kBoth) == kBoth);
  }
  [[nodiscard]] Flags are_covered_by(Record access) const {
    return (details_ & (~access.details() & 0xffff)) == 0;
  }
  [[nodiscard]] Flags are_siblings_of(Record access) const {
    return (ticks_ == access.tick()) & ((details_ ^ access.details()) >> 8 == 0);
  }

  void store_without_stale(Cell& cell) const {
    auto* halves = reinterpret_cast<TickBlock*>(cell.data());
    halves[0] = __builtin_shufflevector(TickBlock(details_), ticks_, 0, 4, 1, 5);
    halves[1] = __builtin_shufflevector(TickBlock(details_), ticks_, 2, 6, 3, 7);
  }

 private:
  static TickBlock half(const Cell& cell, std::size_t index) {
    return reinterpret_cast<const TickBlock*>(cell.data())[index];
  }
  static TickBlock ticks_of(const Cell& cell) {
    return __builtin_shufflevector(half(cell, 0), half(cell, 1), 1, 3, 5, 7);
  }

  const Cell& cell_;
  Flags live_;
  TickBlock ticks_;
  Flags details_;
};

}  // namespace poolcheck::scheduler
