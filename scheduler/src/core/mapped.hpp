// Memory for the scheduler's own state. It comes straight from the kernel, because what malloc
// returns belongs to the program and is rewound with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace poolcheck::scheduler {

inline constexpr std::size_t kPageSize = 4096;

constexpr std::uintptr_t align_up(std::uintptr_t value, std::uintptr_t alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

enum class Sharing { own, with_children };

// Zeroed, and free of cost until touched. A failure is fatal.
void* reserve(std::size_t bytes, Sharing sharing = Sharing::own, std::uintptr_t fixed_address = 0);

// Zeroes reserved memory. Whole pages of a large range go back to the kernel.
void wipe(void* begin, std::size_t bytes);

// For a fault in the scheduler itself, which must never be blamed on the program.
[[noreturn]] void die(const char* reason);

// A vector whose elements never move. It needs no constructor, so it works before any has run.
template <class T, std::size_t Capacity, Sharing Shared = Sharing::own>
class ReservedVector {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  // The new element holds whatever an earlier one left there.
  T& grow() {
    if (size_ == reserved_) [[unlikely]] {
      make_room(size_ + 1);
    }
    return data_[size_++];
  }
  void push_back(const T& value) { grow() = value; }
  // Only after a resize(), and while not full().
  void push_back_unchecked(const T& value) { data_[size_++] = value; }
  void pop_back() { --size_; }
  void resize(std::size_t size) {
    if (size >= reserved_) [[unlikely]] {
      make_room(size);
    }
    size_ = size;
  }
  void clear() { size_ = 0; }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] bool full() const { return size_ == Capacity; }
  [[nodiscard]] T* begin() const { return data_; }
  [[nodiscard]] T* end() const { return data_ + size_; }
  [[nodiscard]] T& back() const { return data_[size_ - 1]; }
  T& operator[](std::size_t index) const { return data_[index]; }

 private:
  [[gnu::noinline]] void make_room(std::size_t size) {
    if (size > Capacity) die("a table is full");
    if (data_ != nullptr) return;
    data_ = static_cast<T*>(reserve(Capacity * sizeof(T), Shared));  // NOLINT(*-sizeof-expression)
    reserved_ = Capacity;
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t reserved_ = 0;
};

}  // namespace poolcheck::scheduler
