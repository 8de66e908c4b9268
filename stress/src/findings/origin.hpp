// Where in the code a broken promise, a livelock or a failing exit comes from. None has a stack of
// its own, as a crash or a deadlock has.
#pragma once

#include <optional>
#include <string>

#include "poolcheck/stress/report.hpp"
#include "search/failure.hpp"
#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {

// Where the pool let go of a task that had not run.
struct DropSite {
  std::optional<Frame> frame;  // Nothing if the task went with the pool.
  bool turned_down = false;    // The frame was given the task, and returned without taking it.
  bool while_open = false;
};

// The pool that this event begins to close or destroy, if any.
std::optional<std::size_t> pool_closed_by(const properties::Event& event,
                                          const properties::Scenario& scenario);

// `channel` holds the failure's trace and history. Each is empty if they do not show it.

std::optional<DropSite> site_of_drop(const Failure& failure, const Channel& channel,
                                     Symbolizer& symbolizer);
// The function that does the work of the call that is to blame.
std::string function_of_blamed_call(const Failure& failure, const Channel& channel,
                                    Symbolizer& symbolizer);
// For each thread that takes enough of these steps: the stack down to the function with its loop.
std::vector<CallStack> loops_of_livelock(std::span<const Step> spinning);
// The last line that the program printed, less numbers and whatever else it made up as it ran.
std::string fixed_last_words(const Failure& failure, const Channel& channel,
                             std::string_view output, Symbolizer& symbolizer);

// Of a stack that ends in a task's destructor: the frame that let go of the task.
const Frame* frame_that_drops(const CallStack& stack);

}  // namespace poolcheck::stress
