// Ctrl-C, and its like, ask poolcheck to stop and report instead of killing it.
#pragma once

#include <atomic>
#include <stdexcept>

namespace poolcheck::cli {

// Thrown where there is nothing yet to report.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

void catch_interrupts();
const std::atomic<bool>& interrupt_flag();

}  // namespace poolcheck::cli
