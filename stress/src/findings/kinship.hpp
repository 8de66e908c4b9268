// When one finding stands for another. A search and a merge of shards both go by this.
#pragma once

#include <cstdint>
#include <span>

#include "findings/cause.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// A finding that may only be a consequence waits this many schedules for its explanation.
inline constexpr std::uint64_t kSchedulesToExplain = 4096;

void add_kinship(Finding& finding, const Symptoms& symptoms, const Circumstances& circumstances);

// If `other` is the same bug, `known` takes in its sites and this returns true.
bool absorb(Finding& known, const Finding& other);

bool is_explained(const Finding& finding, std::span<const Finding> others);

}  // namespace poolcheck::stress
