// The memory model: what atomics, fences and futex checks see and order. The program's memory
// always holds the newest store, and stores.hpp the few before it.
#pragma once

#include <cstdint>

#include "core/state.hpp"

namespace poolcheck::scheduler {

struct Read {
  std::uint64_t newest;  // What memory holds.
  int order;
  std::uint8_t size;
  bool must_be_newest;
  bool may_race;  // Not where the access is the kernel's or the runtime's.
};

struct Write {
  std::uint64_t before;
  std::uint64_t after;
  int order;
  std::uint8_t size;
  bool may_race;
};

// Returns the value read. None of these is a step: the caller has taken its turn.
std::uint64_t read_location(Thread& self, Object& object, Read read);
void write_location(Thread& self, Object& object, const Write& write);
// A read-modify-write.
void update_location(Thread& self, Object& object, const Write& write);
void apply_fence(Thread& self, int order);

}  // namespace poolcheck::scheduler
