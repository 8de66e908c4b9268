#pragma once

#include <cstdint>
#include <string>

#include "settings.hpp"

namespace task_service {

// Each call returns the service's JSON answer, or throws std::runtime_error with the cause.
class Client {
 public:
  Client(Address address, int retries) : address_(std::move(address)), retries_(retries) {}

  std::string status() const;
  std::string query(std::uint64_t task) const;

  // After a 503 it waits, at least as long as the service asks and longer each time, and retries.
  std::string submit(int duration_ms) const;

 private:
  Address address_;
  int retries_;
};

}  // namespace task_service
