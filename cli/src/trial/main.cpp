// The main() of a probe, which is linked with --wrap=main in case the pool's sources have one.
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <sstream>

#include "trial/experiments.hpp"
#include "trial/protocol.hpp"

namespace poolcheck::trial {
namespace {

constexpr unsigned kWatchdogSeconds = 30;
constexpr rlim_t kMostDataBytes = rlim_t{8} << 30;  // Threads' stacks count.

int report_channel = STDOUT_FILENO;
int report_subject = 0;

// Filled by static constructors.
std::map<int, Offer>& offers() {
  static std::map<int, Offer> all;
  return all;
}

// Before the pool's own static constructors, which might hang.
[[gnu::constructor(101)]] void start_watchdog() { alarm(2 * kWatchdogSeconds); }

[[noreturn]] void perform(const std::string& experiment) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(kWatchdogSeconds);
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  const rlimit data{kMostDataBytes, kMostDataBytes};
  setrlimit(RLIMIT_DATA, &data);

  std::istringstream words(experiment);
  std::string name;
  words >> name;
  const auto next = [&]() -> const Offer* {
    int candidate = kNoCandidate;
    words >> candidate;
    return candidate == kNoCandidate ? nullptr : &offers().at(candidate);
  };
  Bench bench({next(), next(), next(), next(), next()});
  run_experiment(name, bench);
  _exit(0);
}

// What the pool prints would get between our lines.
void keep_output_apart() {
  report_channel = dup(STDOUT_FILENO);
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

}  // namespace

bool add(const Offer& offer) { return offers().emplace(offer.candidate, offer).second; }

void report(const std::string& fact, const std::string& value) {
  const std::string line = std::string("\n") + kLinePrefix + std::to_string(report_subject) + " " +
                           fact + " " + value + "\n";
  if (write(report_channel, line.data(), line.size()) < 0) _exit(1);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" int __wrap_main(int count, char** arguments) {
  keep_output_apart();
  if (count == 1) {
    for (const auto& [candidate, offer] : offers()) {
      report_subject = candidate;
      report("offer", std::to_string(static_cast<int>(offer.form)) + " " +
                          std::to_string(static_cast<int>(offer.returns)));
    }
  }
  for (report_subject = 0; report_subject + 1 < count; ++report_subject) {
    const pid_t child = fork();
    if (child == 0) perform(arguments[report_subject + 1]);
    if (child < 0) _exit(1);
  }
  while (wait(nullptr) > 0) {
  }
  _exit(0);  // A global pool's destructor might hang.
}

}  // namespace poolcheck::trial
