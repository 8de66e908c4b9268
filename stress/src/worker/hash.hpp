#pragma once

#include <cstdint>
#include <string_view>

namespace poolcheck::stress {

// Combines numbers into one that depends on every bit of each, and on their order. Ids depend on
// its values, as replays do on those of the scheduler's mixer, so neither can replace the other.
template <typename... Numbers>
constexpr std::uint64_t mix(Numbers... numbers) {
  std::uint64_t state = 0;
  for (const std::uint64_t number : {static_cast<std::uint64_t>(numbers)...}) {
    state = (state ^ number) + 0x9e3779b97f4a7c15;
    state = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
    state = (state ^ (state >> 27)) * 0x94d049bb133111eb;
    state ^= state >> 31;
  }
  return state;
}

constexpr std::uint64_t mix_text(std::uint64_t state, std::string_view text) {
  for (const char letter : text) state = mix(state, static_cast<unsigned char>(letter));
  return state;
}

}  // namespace poolcheck::stress
