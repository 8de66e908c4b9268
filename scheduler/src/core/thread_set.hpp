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
  constexpr ThreadSet() = default;
  explicit constexpr ThreadSet(std::uint64_t first_word) : words_{first_word} {}

  void insert(ThreadId id) {
    if (id >= kWordBits) [[unlikely]] {
      return set_bits(id / kWordBits, bit(id));
    }
    words_[0] |= bit(id);
  }
  void erase(ThreadId id) { erase_if(true, id); }
  // Without a branch on the condition.
  void erase_if(bool condition, ThreadId id) {
    const std::uint64_t bits = static_cast<std::uint64_t>(condition) << id % kWordBits;
    if (id >= kWordBits) [[unlikely]] {
      return clear_bits(id / kWordBits, bits);
    }
    words_[0] &= ~bits;
  }
  void insert(const ThreadSet& other) {
    words_[0] |= other.words_[0];
    if (other.higher_ != 0) [[unlikely]] {
      insert_higher(other);
    }
  }
  void erase(const ThreadSet& other) {
    words_[0] &= ~other.words_[0];
    if (other.higher_ != 0) [[unlikely]] {
      erase_higher(other);
    }
  }

  [[nodiscard]] bool contains(ThreadId id) const {
    if (id >= kWordBits) [[unlikely]] {
      return (words_[id / kWordBits] & bit(id)) != 0;
    }
    return (words_[0] >> id & 1) != 0;
  }
  [[nodiscard]] bool empty() const { return (words_[0] | higher_) == 0; }
  [[nodiscard]] bool has_one() const {
    if (higher_ != 0) [[unlikely]] {
      return size() == 1;
    }
    return std::popcount(words_[0]) == 1;
  }
  [[nodiscard]] std::uint64_t first_word() const { return words_[0]; }
  // Members 8 * index to 8 * index + 7, as bits.
  [[nodiscard]] std::uint8_t octet(std::size_t index) const {
    return reinterpret_cast<const std::uint8_t*>(words_.data())[index];
  }
  [[nodiscard]] ThreadId first() const {
    if (words_[0] != 0) [[likely]] {
      return std::countr_zero(words_[0]);
    }
    return *begin();
  }

  [[nodiscard]] std::uint32_t size() const {
    int size = std::popcount(words_[0]);
    for (std::uint64_t rest = higher_; rest != 0; rest &= rest - 1) [[unlikely]] {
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
    std::uint64_t rest_;
    unsigned base_ = 0;
    std::uint64_t word_;
  };
  [[nodiscard]] Iterator begin() const { return Iterator(*this); }
  [[nodiscard]] static std::nullptr_t end() { return nullptr; }

 private:
  static constexpr unsigned kWordBits = 64;

  static std::uint64_t bit(ThreadId id) { return std::uint64_t{1} << (id % kWordBits); }
  [[gnu::noinline]] void insert_higher(const ThreadSet& other) {
    for (std::uint64_t rest = other.higher_; rest != 0; rest &= rest - 1) {
      set_bits(std::countr_zero(rest), other.words_[std::countr_zero(rest)]);
    }
  }
  [[gnu::noinline]] void erase_higher(const ThreadSet& other) {
    for (std::uint64_t rest = other.higher_; rest != 0; rest &= rest - 1) {
      clear_bits(std::countr_zero(rest), other.words_[std::countr_zero(rest)]);
    }
  }
  void set_bits(unsigned index, std::uint64_t bits) {
    words_[index] |= bits;
    higher_ |= std::uint64_t{1} << index;
  }
  void clear_bits(unsigned index, std::uint64_t bits) {
    words_[index] &= ~bits;
    higher_ &= ~(static_cast<std::uint64_t>(words_[index] == 0) << index);
  }

  std::uint64_t higher_ =
      0;  // Invariant: for i > 0, bit i is set exactly when words_[i] is not zero.
  std::array<std::uint64_t, kMaxThreads / kWordBits> words_{};
};

}  // namespace poolcheck::scheduler
