#pragma once

#include <cstdint>

namespace poolcheck::scheduler {

// Hashes two words into one. Replay depends on its values.
constexpr std::uint64_t mix(std::uint64_t first, std::uint64_t second) {
  std::uint64_t value = (first ^ 0x2545f4914f6cdd1d) * 0x9e3779b97f4a7c15 + second;
  value = (value ^ (value >> 32)) * 0xd6e8feb86659fd93;
  value = (value ^ (value >> 32)) * 0xd6e8feb86659fd93;
  return value ^ (value >> 32);
}

// One multiplication a draw, and the same stream with every standard library.
class Random {
 public:
  constexpr Random() = default;
  explicit constexpr Random(std::uint64_t seed) : state_(mix(seed, 1)) {}

  std::uint64_t next() {
    state_ += 0xa0761d6478bd642f;
    const auto product = static_cast<__uint128_t>(state_) * (state_ ^ 0xe7037ed1a0b428db);
    return static_cast<std::uint64_t>(product >> 64) ^ static_cast<std::uint64_t>(product);
  }
  std::uint32_t below(std::uint32_t bound) {
    return static_cast<std::uint32_t>((next() >> 32) * bound >> 32);
  }
  bool one_in(std::uint32_t count) { return below(count) == 0; }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace poolcheck::scheduler
