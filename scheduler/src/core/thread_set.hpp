#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// Iterates in ascending order.
class ThreadSet {
 public:
  void insert(ThreadId id) {
    words_[id / 64] |= bit(id);
    occupied_ |= 1U << (id / 64);
  }
  void erase(ThreadId id) { clear_bits(id / 64, bit(id)); }
  void insert(const ThreadSet& other) {
    for (unsigned rest = other.occupied_; rest != 0; rest &= rest - 1) {
      words_[std::countr_zero(rest)] |= other.words_[std::countr_zero(rest)];
    }
    occupied_ |= other.occupied_;
  }
  void erase(const ThreadSet& other) {
    for (unsigned rest = other.occupied_; rest != 0; rest &= rest - 1) {
      clear_bits(std::countr_zero(rest), other.words_[std::countr_zero(rest)]);
    }
  }

  [[nodiscard]] bool contains(ThreadId id) const { return (words_[id / 64] & bit(id)) != 0; }
  [[nodiscard]] bool empty() const { return occupied_ == 0; }
  [[nodiscard]] bool has_one() const {
    return std::has_single_bit(occupied_) &&
           std::has_single_bit(words_[std::countr_zero(occupied_)]);
  }
  [[nodiscard]] ThreadId first() const { return *begin(); }

  [[nodiscard]] std::uint32_t size() const {
    int size = 0;
    for (unsigned rest = occupied_; rest != 0; rest &= rest - 1) {
      size += std::popcount(words_[std::countr_zero(rest)]);
    }
    return size;
  }

  // Requires rank < size().
  [[nodiscard]] ThreadId at(std::uint32_t rank) const {
    for (unsigned index = 0;; ++index) {
      std::uint64_t word = words_[index];
      const auto count = static_cast<std::uint32_t>(std::popcount(word));
      if (rank < count) {
        for (; rank > 0; --rank) word &= word - 1;
        return index * 64 + std::countr_zero(word);
      }
      rank -= count;
    }
  }

  // The current member may be erased during the walk.
  class Iterator {
   public:
    explicit Iterator(const ThreadSet& set) : set_(set), rest_(set.occupied_) { load(); }
    ThreadId operator*() const { return base_ + std::countr_zero(word_); }
    void operator++() {
      word_ &= word_ - 1;
      if (word_ == 0) load();
    }
    bool operator!=(std::nullptr_t) const { return word_ != 0; }

   private:
    void load() {
      if (rest_ == 0) return;
      base_ = std::countr_zero(rest_) * 64;
      word_ = set_.words_[base_ / 64];
      rest_ &= rest_ - 1;
    }

    const ThreadSet& set_;
    unsigned rest_;
    unsigned base_ = 0;
    std::uint64_t word_ = 0;
  };
  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }

 private:
  static std::uint64_t bit(ThreadId id) { return std::uint64_t{1} << (id % 64); }
  void clear_bits(unsigned index, std::uint64_t bits) {
    words_[index] &= ~bits;
    occupied_ &= ~(static_cast<unsigned>(words_[index] == 0) << index);
  }

  unsigned occupied_ = 0;  // Invariant: bit i is set exactly when words_[i] is not zero.
  std::array<std::uint64_t, kMaxThreads / 64> words_{};
};

}  // namespace poolcheck::scheduler
