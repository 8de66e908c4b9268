// All that generating and judging know of a pool. Plain data: it crosses processes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "poolcheck/contract.hpp"
#include "poolcheck/faults/enum_set.hpp"

namespace poolcheck::properties {

inline constexpr std::size_t kMaxVariants = 256;

// Null-terminated; a longer name is cut short.
using VariantName = std::array<char, 96>;

// What an adapter offers beyond submit.
enum class Member : std::uint8_t {
  future,  // submit returns one.
  submit_for,
  submit_stoppable,
  drain,
  cancel,
  shutdown,
  close,
  wait_idle,
  wait_idle_for,
  purge,
  pause,  // And resume.
  resize,
  stats,
  is_refusal,
};

struct PoolDescription {
  VariantName variant{};
  Contract contract;
  faults::EnumSet<Member> members;

  constexpr bool has(Member member) const { return members.contains(member); }

  // Never `automatic`.
  constexpr OnThrow on_throw() const {
    if (contract.on_throw != OnThrow::automatic) return contract.on_throw;
    return has(Member::future) ? OnThrow::contained : OnThrow::forbidden;
  }
};

}  // namespace poolcheck::properties
