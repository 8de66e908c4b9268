// Replaces operator new for the whole test program, so it is left out under sanitizers.
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <new>

#include "gate.hpp"

namespace {
thread_local int allocations_on_this_thread = 0;
}

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations_on_this_thread;
  if (void* memory = std::malloc(size == 0 ? 1 : size)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*size*/) noexcept {
  std::free(memory);
}

namespace poolcheck {
namespace {

TEST(PoolAllocation, NoneForAPostOfUpTo40BytesAndOneForAFuture) {
  ThreadPool pool({.workers = 1, .capacity = 4});
  const int before = allocations_on_this_thread;
  const auto task = [payload = std::array<char, 40>()] { return payload[0]; };
  for (int i = 0; i < 1000; ++i) pool.post(task);
  EXPECT_EQ(allocations_on_this_thread - before, 0);
  for (int i = 0; i < 1000; ++i) pool.submit(task).get();
  EXPECT_EQ(allocations_on_this_thread - before, 1000);
}

}  // namespace
}  // namespace poolcheck
