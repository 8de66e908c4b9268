#include "scenarios/behaviour.hpp"

#include <algorithm>
#include <array>

namespace poolcheck::properties {
namespace {

enum class Fact : std::uint8_t { went_to, beside_one, beside_two, times_passed };

constexpr std::uint32_t kNowhere = 0x10000;
// A higher count is more likely a spin than a longer queue.
constexpr std::uint8_t kMostTimesPassed = 12;

Behaviour fact_about(std::uint16_t place, Fact fact, std::uint32_t value) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const std::uint64_t key =
      (std::uint64_t{value} << 2U | static_cast<std::uint64_t>(fact)) << 16U | place;
  return static_cast<Behaviour>(key * kGoldenRatio >> 48U);
}

// Where a thread takes its next step.
struct Stand {
  std::uint32_t place = kNowhere;
  std::uint32_t company = 0;  // Threads that were there when it came.
};

}  // namespace

std::vector<Behaviour> behaviours_of(std::span<const scheduler::Footprint> steps) {
  std::size_t threads = 0;
  for (const scheduler::Footprint& step : steps)
    threads = std::max<std::size_t>(threads, step.thread + 1);
  std::vector<Stand> stands(threads);
  std::vector<Behaviour> facts((threads + 1) * steps.size());
  auto next = facts.begin();
  std::array<std::uint8_t, 4096> times_passed{};
  // Backwards, so that each thread's next step is known.
  for (std::size_t index = steps.size(); index-- > 0;) {
    const scheduler::Footprint& step = steps[index];
    Stand& own = stands[step.thread];
    *next++ = fact_about(step.place, Fact::went_to, own.place);
    own = {};
    std::uint32_t company = 0;
    for (const Stand& other : stands) {
      *next = fact_about(step.place, other.company == 0 ? Fact::beside_one : Fact::beside_two,
                         other.place);
      next += other.place == kNowhere ? 0 : 1;
      company += other.place == step.place ? 1 : 0;
    }
    own = {step.place, company};
    std::uint8_t& times = times_passed[step.place % times_passed.size()];
    times += times < kMostTimesPassed ? 1 : 0;
    *next++ = fact_about(step.place, Fact::times_passed, times);
  }
  facts.erase(next, facts.end());
  return facts;
}

}  // namespace poolcheck::properties
