#pragma once

#include <cstdint>
#include <initializer_list>

namespace poolcheck::faults {

// A set of enumerators below 32. Plain data: it crosses processes.
template <class Enum>
struct EnumSet {
  std::uint32_t bits = 0;

  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> members) {
    for (const Enum member : members) insert(member);
  }

  constexpr bool contains(Enum member) const { return (bits & bit(member)) != 0; }
  constexpr bool empty() const { return bits == 0; }
  constexpr void insert(Enum member) { bits |= bit(member); }
  constexpr void erase(Enum member) { bits &= ~bit(member); }
  constexpr EnumSet& operator|=(EnumSet other) {
    bits |= other.bits;
    return *this;
  }
  constexpr bool includes(EnumSet other) const { return (other.bits & ~bits) == 0; }
  friend bool operator==(const EnumSet&, const EnumSet&) = default;

 private:
  static constexpr std::uint32_t bit(Enum member) { return 1U << static_cast<unsigned>(member); }
};

}  // namespace poolcheck::faults
