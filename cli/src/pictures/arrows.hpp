// Works out which rows cause or explain which others.
#pragma once

#include "pictures/timeline.hpp"

namespace poolcheck::cli {

// Adds the arrows, and each row's counterpart. `timeline` needs only its rows.
void connect_rows(Timeline& timeline, const stress::Finding& finding);

}  // namespace poolcheck::cli
