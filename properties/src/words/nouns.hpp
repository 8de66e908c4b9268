// What sentences about a scenario call its parts.
#pragma once

#include <string>

#include "poolcheck/properties/numbers.hpp"
#include "poolcheck/properties/scenario.hpp"

namespace poolcheck::properties {

// "task 2", "task 2's child". Tasks are numbered from 1 in the order of their submits.
std::string task_name(const Scenario& scenario, TaskId task);

// "drain()", "submit(task 2)", or "the destructor" for kNoOperation.
std::string call_name(const Scenario& scenario, OperationIndex index);

}  // namespace poolcheck::properties
