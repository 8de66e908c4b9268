// Picks the pool out of a header's classes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "infer/header.hpp"

namespace poolcheck::cli {

struct PoolClass {
  const Class* definition = nullptr;  // Null if nothing looks like a pool.
  std::string type;                   // With its scope and template arguments.
};

// `wanted` may be empty. Throws InputError if it is not there, or if several classes fit equally.
PoolClass choose_pool_class(const Header& header, const std::string& wanted);

// Those that it inherits too, after its own. A constructor has an empty name.
std::vector<Function> public_functions(const Outline& outline, const Class& owner);

// Which of the function's parameters would take a task, if any.
std::optional<std::size_t> task_parameter(const Function& function);

}  // namespace poolcheck::cli
