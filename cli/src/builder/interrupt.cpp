#include "builder/interrupt.hpp"

#include <csignal>

namespace poolcheck::cli {
namespace {

std::atomic<bool> interrupt_requested{false};

}  // namespace

void catch_interrupts() {
  const auto request_stop = [](int) { interrupt_requested = true; };
  std::signal(SIGINT, request_stop);
  std::signal(SIGTERM, request_stop);
  if (std::signal(SIGHUP, request_stop) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup
  // With these caught, a write fails and says why. Ignoring them would carry over to the workers.
  std::signal(SIGPIPE, [](int) {});
  std::signal(SIGXFSZ, [](int) {});
}

const std::atomic<bool>& interrupt_flag() { return interrupt_requested; }

}  // namespace poolcheck::cli
