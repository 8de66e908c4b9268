// A plan, written out.
#pragma once

#include <string>

#include "infer/plan.hpp"

namespace poolcheck::cli {

// The adapter's source. Comments change nothing else in it.
std::string adapter_text(const Header& header, const Candidates& candidates, const Plan& plan,
                         bool with_comments);

// The comment that tells a person what to do with the adapter.
std::string opening_advice(const Candidates& candidates, const Plan& plan, const Recipe& recipe);

// What was inferred, in a few lines for the terminal.
std::string plan_summary(const Header& header, const Candidates& candidates, const Plan& plan);

}  // namespace poolcheck::cli
