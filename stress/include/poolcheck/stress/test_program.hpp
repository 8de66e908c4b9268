// What <poolcheck/gtest.hpp> needs from the engine's library. Valid as C++17.
#pragma once

#include <string>
#include <vector>

#include "poolcheck/properties/pool_table.hpp"

namespace poolcheck::detail {

struct CommandResult {
  int status = 2;
  bool not_exercised = false;  // That was all that stood between it and a pass.
  std::string output;
};

#pragma GCC visibility push(default)

// True if this process is a worker.
bool is_under_control();

// Runs `poolcheck SUBCOMMAND --exe` on this program, for one of its tests.
CommandResult run_poolcheck(const char* subcommand, const std::string& test,
                            const std::vector<std::string>& options);

// In a worker: runs the supervisor's scenarios against this pool.
[[noreturn]] void drive_as_worker(const PoolTable& pool);

std::vector<std::string> invariant_names();

#pragma GCC visibility pop

}  // namespace poolcheck::detail
