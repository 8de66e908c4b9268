// poolcheck inside GoogleTest, for a test program that was given to poolcheck_instrument().
// Valid as C++17.
//
//   POOLCHECK_TEST(Account, IsNeverOverdrawn) { ... }   // Runs the body under many schedules.
//   TEST_F(Bank, Transfers) { POOLCHECK_EXPLORE("--schedules", "1000"); ... }   // The same.
//   POOLCHECK_INVARIANT_TESTS(Adapter);                 // A test for each invariant.
//
// Each test runs the poolcheck command on its own program, with --ci and any options given here.
// A finding becomes an ordinary test failure, with the report as its message.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "poolcheck/adapter.hpp"
#include "poolcheck/stress/test_program.hpp"

// As the first statement of any test. A failed EXPECT or ASSERT then fails that schedule.
#define POOLCHECK_EXPLORE(...)                  \
  if (!::poolcheck::detail::is_under_control()) \
  return ::poolcheck::detail::explore_this_test({__VA_ARGS__})

#define POOLCHECK_TEST(SUITE, NAME)         \
  static void poolcheck_##SUITE##_##NAME(); \
  TEST(SUITE, NAME) {                       \
    POOLCHECK_EXPLORE();                    \
    poolcheck_##SUITE##_##NAME();           \
  }                                         \
  static void poolcheck_##SUITE##_##NAME()

// At namespace scope, in place of POOLCHECK_POOL: ADAPTER.no_hang, ADAPTER.accepted_runs and so on.
// An invariant that the adapter gives no way to exercise is skipped.
#define POOLCHECK_INVARIANT_TESTS(ADAPTER) \
  POOLCHECK_INVARIANT_TESTS_WITH(ADAPTER, "--schedules", "20000")

// The same, with options for poolcheck.
#define POOLCHECK_INVARIANT_TESTS_WITH(ADAPTER, ...)                                          \
  [[maybe_unused]] static const bool POOLCHECK_JOIN(poolcheck_tests_, __COUNTER__) =          \
      ::poolcheck::detail::add_invariant_tests(::poolcheck::detail::erase<ADAPTER>(#ADAPTER), \
                                               __FILE__, __LINE__, {__VA_ARGS__})

namespace poolcheck::detail {

inline std::string this_tests_name() {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  return std::string(test.test_suite_name()) + '.' + test.name();
}

inline void expect_held(const CommandResult& result) {
  const testing::TestInfo& test = *testing::UnitTest::GetInstance()->current_test_info();
  if (result.not_exercised) GTEST_SKIP() << "poolcheck found nothing here to exercise.";
  if (result.status != 0) ADD_FAILURE_AT(test.file(), test.line()) << result.output;
}

inline void explore_this_test(const std::vector<std::string>& options) {
  expect_held(run_poolcheck("run", this_tests_name(), options));
}

class InvariantTest : public testing::Test {
 public:
  InvariantTest(const PoolTable& pool, const std::string& invariant,
                std::vector<std::string> options)
      : pool_(pool), options_(std::move(options)) {
    options_.insert(options_.end(), {"--only", invariant, "--require", invariant});
  }

  void TestBody() override {
    if (is_under_control()) drive_as_worker(pool_);
    expect_held(run_poolcheck("check", this_tests_name(), options_));
  }

 private:
  PoolTable pool_;
  std::vector<std::string> options_;
};

inline bool add_invariant_tests(const PoolTable& pool, const char* file, int line,
                                const std::vector<std::string>& options) {
  for (const std::string& invariant : invariant_names()) {
    std::string name = invariant;
    for (char& c : name) c = c == '-' ? '_' : c;
    testing::RegisterTest(pool.name, name.c_str(), nullptr, nullptr, file, line,
                          [=] { return new InvariantTest(pool, invariant, options); });
  }
  return true;
}

}  // namespace poolcheck::detail
