// From what the experiments showed to an adapter's members and contract.
//
// A pool is held to what it does when nothing races. Whatever that leaves open is decided the way
// that cannot blame a correct pool, and is said to be unsure.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "infer/probe.hpp"

namespace poolcheck::cli {

using Observations = std::map<Experiment, Facts>;

struct Clause {
  std::string value;  // As source text.
  std::string reason;
};

struct Plan {
  Basics basics;
  Offered submit;
  std::map<std::string, int> members;      // From the adapter's name to a candidate's number.
  std::map<std::string, Clause> contract;  // The fields that do not have their default.
  std::string closes_first;                // The adapter's member that must precede the destructor.
  std::string refusal_type;                // The exception in the future of a refused task.
  Words doubts;                            // Whole sentences.
  std::string open_question;               // If not empty, why a pass would be inconclusive.
};

// The ways to get a pool going that are worth a try, the likeliest first.
std::vector<Basics> possible_basics(const Candidates& candidates, const Offers& offers);

std::vector<Experiment> experiments_for(const Candidates& candidates, const Offers& offers);

// What the probe will probably find, so that the adapter can be compiled in the meantime.
Offers expected_offers(const Candidates& candidates);
Observations expected_observations(const Candidates& candidates, const Offers& offers,
                                   const Basics& basics);

Plan make_plan(const Header& header, const Candidates& candidates, const Offers& offers,
               const Basics& basics, const Observations& observations);

}  // namespace poolcheck::cli
