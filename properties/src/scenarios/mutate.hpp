#pragma once

#include <rapidcheck/Random.h>

#include <cstddef>
#include <cstdint>

#include "poolcheck/properties/breeder.hpp"
#include "scenarios/draft.hpp"

namespace poolcheck::properties {

class Dice {
 public:
  Dice(std::uint64_t seed, std::uint64_t number) : random_({seed, number, 1, 0}) {}
  std::size_t below(std::size_t bound) { return random_.next() % bound; }

 private:
  rc::Random random_;
};

// Fills an empty draft with `parent` after a few changes, some of which take parts of `donor`.
void fill_by_mutation(Draft& draft, const Outline& parent, const Outline& donor, Dice& dice);

}  // namespace poolcheck::properties
