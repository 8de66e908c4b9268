#include <atomic>
#include <poolcheck/gtest.hpp>
#include <thread>

#include "small_pool.hpp"

namespace {

template <class Add>
int add_on_two_threads(Add add) {
  std::atomic<int> sum = 0;
  std::thread other([&] { add(sum); });
  add(sum);
  other.join();
  return sum;
}

POOLCHECK_TEST(Counter, LosesAnUpdate) {
  EXPECT_EQ(add_on_two_threads([](std::atomic<int>& sum) { sum = sum + 1; }), 2);
}

TEST(Counter, LosesAnother) {
  if (!poolcheck::detail::is_under_control()) GTEST_SKIP();
  EXPECT_EQ(add_on_two_threads([](std::atomic<int>& sum) { sum = sum + 2; }), 4);
}

POOLCHECK_TEST(Counter, Skips) { GTEST_SKIP(); }

TEST(Counter, Adds) {
  POOLCHECK_EXPLORE("--schedules", "100");
  EXPECT_EQ(add_on_two_threads([](std::atomic<int>& sum) { ++sum; }), 2);
}

using Hanging = SmallPool<kStopOutsideMutex>;
POOLCHECK_INVARIANT_TESTS_WITH(Hanging, "--schedules", "500");

}  // namespace
