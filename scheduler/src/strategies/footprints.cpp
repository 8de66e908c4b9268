#include <algorithm>

#include "poolcheck/scheduler/host.hpp"
#include "strategies/profile.hpp"

namespace poolcheck::scheduler {

std::size_t copy_footprints(std::span<Footprint> footprints) {
  const auto events = profile.events();
  const std::size_t count = std::min(events.size(), footprints.size());
  std::ranges::transform(events.first(count), footprints.begin(), [](const Event& event) {
    return Footprint{place_of(event.site, event.kind), event.thread};
  });
  return count;
}

}  // namespace poolcheck::scheduler
