#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::scheduler {

// Iterates in ascending order. Nearly every program stays within the first word, so each operation
// deals with that one and then skips the rest.
class ThreadSet {
 public:
  void insert(ThreadId id) {
    if (id >= kWordBits) [[unlikely]] {
      return set_bits(id / kWordBits, bit(id));
    }
    words_[0] |= bit(id);
  }
  void erase(ThreadId id) {
    if (id >= kWordBits) [[unlikely]] {
      return clear_bits(id / kWordBits, bit(id));
    }
    words_[0] &= ~bit(id);
  }
  void insert(const ThreadSet& other) {
    words_[0] |= other.words_[0];
    for (unsigned rest = other.higher_; rest != 0; rest &= rest - 1) [[unlikely]] {
        set_bits(std::countr_zero(rest), other.words_[std::countr_zero(rest)]);
      }
  }
  void erase(const ThreadSet& other) {
    words_[0] &= ~other.words_[0];
    for (unsigned rest = other.higher_; rest != 0; rest &= rest - 1) [[unlikely]] {
        clear_bits(std::countr_zero(rest), other.words_[std::countr_zero(rest)]);
      }
  }

  [[nodiscard]] bool contains(ThreadId id) const { return (words_[id / kWordBits] & bit(id)) != 0; }
  [[nodiscard]] bool empty() const { return (words_[0] | higher_) == 0; }
  [[nodiscard]] bool has_one() const { return size() == 1; }
  [[nodiscard]] ThreadId first() const { return *begin(); }

  [[nodiscard]] std::uint32_t size() const {
    int size = std::popcount(words_[0]);
    for (unsigned rest = higher_; rest != 0; rest &= rest - 1) [[unlikely]] {
        size += std::popcount(words_[std::countr_zero(rest)]);
      }
    return size;
  }

  [[nodiscard]] bool includes(const ThreadSet& other) const {
    std::uint64_t missing = 0;
    for (std::size_t i = 0; i < words_.size(); ++i) missing |= other.words_[i] & ~words_[i];
    return missing == 0;
  }

  // The first member at or after `id`, going round. The set must not be empty.
  [[nodiscard]] ThreadId first_from(ThreadId id) const {
    unsigned index = id / kWordBits;
    std::uint64_t word = words_[index] & ~(bit(id) - 1);
    while (word == 0) word = words_[index = (index + 1) % words_.size()];
    return index * kWordBits + std::countr_zero(word);
  }

  // Requires rank < size().
  [[nodiscard]] ThreadId at(std::uint32_t rank) const {
    for (unsigned index = 0;; ++index) {
      std::uint64_t word = words_[index];
      const auto count = static_cast<std::uint32_t>(std::popcount(word));
      if (rank < count) {
        for (; rank > 0; --rank) word &= word - 1;
        return index * kWordBits + std::countr_zero(word);
      }
      rank -= count;
    }
  }

  // The current member may be erased during the walk.
  class Iterator {
   public:
    explicit Iterator(const ThreadSet& set) : set_(set), rest_(set.higher_), word_(set.words_[0]) {
      skip_empty_word();
    }
    ThreadId operator*() const { return base_ + std::countr_zero(word_); }
    void operator++() {
      word_ &= word_ - 1;
      skip_empty_word();
    }
    bool operator!=(std::nullptr_t) const { return word_ != 0; }

   private:
    void skip_empty_word() {
      if (rest_ == 0 || word_ != 0) [[likely]] {
        return;
      }
      base_ = std::countr_zero(rest_) * kWordBits;
      word_ = set_.words_[base_ / kWordBits];
      rest_ &= rest_ - 1;
    }

    const ThreadSet& set_;
    unsigned rest_;
    unsigned base_ = 0;
    std::uint64_t word_;
  };
  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }

 private:
  static constexpr unsigned kWordBits = 64;

  static std::uint64_t bit(ThreadId id) { return std::uint64_t{1} << (id % kWordBits); }
  void set_bits(unsigned index, std::uint64_t bits) {
    words_[index] |= bits;
    higher_ |= 1U << index;
  }
  void clear_bits(unsigned index, std::uint64_t bits) {
    words_[index] &= ~bits;
    higher_ &= ~(static_cast<unsigned>(words_[index] == 0) << index);
  }

  unsigned higher_ = 0;  // Invariant: for i > 0, bit i is set exactly when words_[i] is not zero.
  std::array<std::uint64_t, kMaxThreads / kWordBits> words_{};
};

}  // namespace poolcheck::scheduler
