#pragma once

#include "search/campaign.hpp"

namespace poolcheck::stress {

// The unit that the recording describes, or why this build cannot run it.
struct RecordedUnit {
  std::optional<Unit> unit;
  std::string obstacle;
};
RecordedUnit recorded_unit(const Session& session, const Recording& recording);

Target any_failure_of(properties::Invariant invariant);

struct Retry {
  bool recurred_exactly = false;
  std::uint32_t decisions_followed = 0;
};

// Within a turn: follows the recording's decisions. If that does not bring its failure back,
// follows them as far as they apply, and then searches its scenario for `schedules` more.
Retry retry(Campaign& campaign, Session& session, const Recording& recording,
            const std::filesystem::path& file, const Unit& unit, std::uint64_t schedules);

}  // namespace poolcheck::stress
