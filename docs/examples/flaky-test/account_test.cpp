#include "account.hpp"

#include <gtest/gtest.h>

#include <thread>

TEST(Account, IsNeverOverdrawn) {
  Account account(100);
  std::thread first([&] { account.withdraw(70); });
  std::thread second([&] { account.withdraw(70); });
  first.join();
  second.join();
  EXPECT_EQ(account.balance(), 30);
}
