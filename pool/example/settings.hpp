#pragma once

#include <cstddef>
#include <string>

namespace task_service {

inline constexpr int kMaxDurationMs = 60'000;

struct Address {
  std::string host = "127.0.0.1";
  int port = 8080;
};

struct Limits {
  std::size_t workers = 4;
  std::size_t queue = 64;
  std::size_t remembered = 10'000;  // Beyond this, the oldest finished tasks are forgotten.
};

}  // namespace task_service
