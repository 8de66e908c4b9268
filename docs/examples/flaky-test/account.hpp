#pragma once

#include <mutex>

// Any thread may call any member.
class Account {
 public:
  explicit Account(int opening_balance) : balance_(opening_balance) {}

  int balance() const;

  // False if there is not enough money.
  bool withdraw(int amount);

 private:
  mutable std::mutex mutex_;
  int balance_;
};
