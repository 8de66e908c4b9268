// The program that `poolcheck bench` makes of an adapter. One run makes one measurement, so a pool
// that crashes or hangs costs only that figure.
//
//   PROGRAM SECONDS variants
//   PROGRAM SECONDS endings VARIANT
//   PROGRAM SECONDS speed VARIANT WORKERS BLOCKING TASK_MICROSECONDS MICROSECONDS
//   PROGRAM SECONDS overload VARIANT
//   PROGRAM SECONDS ending VARIANT ENDING
//
// It gives up after SECONDS. Its answers are the lines that begin with "poolcheck-bench: ". What
// the pool itself prints is thrown away.
#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <string>

#include "measurements.hpp"
#include "subject.hpp"

namespace poolcheck::properties::bench {
namespace {

int answers = -1;

void answer(const char* text) { dprintf(answers, "\npoolcheck-bench: %s\n", text); }

void answer(const Figures& figures) {
  for (const auto& [name, value] : figures) {
    // As a whole number of thousandths, which no locale can change.
    answer(
        (std::string(name) + ' ' + std::to_string(static_cast<long long>(value * 1000))).c_str());
  }
}

void give_up(int /*signal*/) {
  constexpr char kHung[] = "\npoolcheck-bench: hung\n";
  _exit(write(answers, kHung, sizeof kHung - 1) > 0 ? 1 : 2);
}

void obey(const std::vector<std::string>& words) {
  const auto number = [&](std::size_t index) { return std::stoul(words.at(index)); };
  answers = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3);
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGALRM, give_up);
  alarm(static_cast<unsigned>(number(1)));

  const std::string& what = words.at(2);
  if (what == "variants") {
    for (const detail::PoolTable& variant : variants()) answer(variant.name);
    return;
  }
  const detail::PoolTable& pool = variants().at(number(3));
  if (what == "endings") {
    for (const Ending& ending : endings_of(pool)) answer(ending.name);
  } else if (what == "speed") {
    using std::chrono::microseconds;
    answer(measure_speed(
        pool, {number(4), number(5) != 0, microseconds(number(6)), microseconds(number(7))}));
  } else if (what == "overload") {
    answer(measure_overload(pool));
  } else {
    answer(measure_ending(pool, endings_of(pool).at(number(4))));
  }
}

}  // namespace
}  // namespace poolcheck::properties::bench

// Linked with --wrap=main, so that a main() among the pool's sources does no harm.
extern "C" int __wrap_main(int argc, char** argv) {
  poolcheck::properties::bench::obey({argv, argv + argc});
  _exit(0);
}
