// The exhaustive search.
#pragma once

#include "search/campaign.hpp"

namespace poolcheck::stress {

// The options that a proof runs under. Throws InputError for ones that do not go with it.
Options for_proof(Options options);

// Within a turn: raises the bound step by step, so that the smallest failure comes first and a
// search that runs out of time can still say what it has shown.
void prove(Campaign& campaign, Session& session, const Options& options);

}  // namespace poolcheck::stress
