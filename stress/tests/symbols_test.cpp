#include <gtest/gtest.h>

#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {
namespace {

TEST(Symbols, ANameLosesItsTypes) {
  const std::pair<const char*, const char*> cases[] = {
      {"g_thread_pool_push", "g_thread_pool_push"},
      {"ns::Pool<std::pair<int, int> >::run(int, char) const", "ns::Pool::run"},
      {"std::future<int> Pool::submit<int>(int&&)", "Pool::submit"},
      {"(anonymous namespace)::Pool::~Pool()", "Pool::~Pool"},
      {"Pool::name[abi:cxx11]()", "Pool::name"},
      {"Job::operator()() const", "Job::operator()"},
      {"Job::operator<(Job const&)", "Job::operator<"},
      {"Job::operators()", "Job::operators"},
  };
  for (const auto& [demangled, plain] : cases) EXPECT_EQ(plain_function_name(demangled), plain);
}

TEST(Symbols, PackagedPoolsAndTheReferencePoolAreTheUsersCode) {
  EXPECT_TRUE(is_users({"boost::asio::post", "/usr/include/boost/asio/post.hpp", 1}));
  EXPECT_TRUE(
      is_users({"poolcheck::ThreadPool::drain", "/usr/include/poolcheck/thread_pool.hpp", 1}));
  EXPECT_FALSE(is_users(
      {"__gthread_mutex_lock", "/usr/include/x86_64-linux-gnu/c++/12/bits/gthr-default.h", 1}));
  EXPECT_FALSE(is_users({"poolcheck::Task::operator()", "/usr/include/poolcheck/task.hpp", 1}));
}

TEST(Symbols, AFileThatCannotBeReadGivesAFrameWithoutALine) {
  const CallStack frames = DebugInfo("/no/such/libpool.so").frames_at(0x1000);
  ASSERT_EQ(frames.size(), 1U);
  EXPECT_EQ(short_location(frames[0]), "libpool.so");
}

}  // namespace
}  // namespace poolcheck::stress
