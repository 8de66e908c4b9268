#include "account.hpp"

int Account::balance() const {
  const std::lock_guard lock(mutex_);
  return balance_;
}

bool Account::withdraw(int amount) {
  if (balance_ < amount) return false;  // The bug: this belongs under the lock.
  const std::lock_guard lock(mutex_);
  balance_ -= amount;
  return true;
}
