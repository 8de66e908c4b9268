// Scenarios, events and violations as a pool's author reads them. Plain text, no markup.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "poolcheck/properties/description.hpp"
#include "poolcheck/properties/history.hpp"
#include "poolcheck/properties/scenario.hpp"
#include "poolcheck/properties/violation.hpp"

namespace poolcheck::properties {

// "main", "client 1". Event::client tells which thread is which client.
std::string client_name(std::uint8_t client);

// The construction, a line for each operation, the destruction, and a line for each fault.
std::vector<std::string> scenario_lines(const PoolDescription& pool, const Scenario& scenario);

// "submit(task 1)", "task 1 starts". Empty for bookkeeping that a report should leave out.
std::string event_phrase(const Scenario& scenario, const Event& event);

// "Task 2 was accepted but never ran."
std::string violation_sentence(const Scenario& scenario, const Violation& violation);

// The declaration that would excuse it, as in ".destructor = poolcheck::Backlog::dropped", or
// empty.
std::string excusing_field(const PoolDescription& pool, const Scenario& scenario,
                           const Violation& violation);

}  // namespace poolcheck::properties
