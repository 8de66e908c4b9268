// A finding's steps, events and accesses as one sequence. Each format lays it out in its own way.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

enum class Emphasis : std::uint8_t {
  none,
  event,       // Seen by the harness: a call, a return, a task's start or end.
  preemption,  // Another thread could have gone on instead.
  fault,
  evidence,  // The bug shows here.
};

struct Moment {
  std::uint32_t step = 0;  // 0 for what happened between two steps.
  stress::ThreadIndex thread = 0;
  std::string text;
  const stress::Frame* place = nullptr;  // Points into the finding.
  Emphasis emphasis = Emphasis::none;
  const stress::CallStack* stack = nullptr;  // Of a step or an access. Points into the finding.
  std::size_t omitted_before = 0;            // How many moments were left out just before this one.
};

// Every step, event and access, in the order in which they happened.
std::vector<Moment> all_moments(const stress::Finding& finding);

// Leaves out the harness's own steps. Past `limit`, keeps the emphasised moments, then their
// neighbours, then the latest; the rounds of a spin go first.
std::vector<Moment> story_of(const stress::Finding& finding, std::size_t limit);

// Printable, and safe for any index.
std::string thread_name(const stress::Finding& finding, stress::ThreadIndex thread);

}  // namespace poolcheck::cli
