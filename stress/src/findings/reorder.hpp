// Ways to make a schedule easier to read. Each is only a proposal, to be followed loosely and kept
// if the failure is still there.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "poolcheck/scheduler/schedule.hpp"

namespace poolcheck::stress {

using Decisions = std::vector<scheduler::Decision>;

// What a reader has to follow. Less is better, the first member mattering most.
struct Complexity {
  std::size_t surprises = 0;  // Preemptions, and choices that are not the uneventful one.
  std::size_t switches = 0;
  std::size_t length = 0;
  friend bool operator<(const Complexity& one, const Complexity& other) {
    return std::tie(one.surprises, one.switches, one.length) <
           std::tie(other.surprises, other.switches, other.length);
  }
};
Complexity complexity_of(std::span<const scheduler::Decision> decisions);

// The same schedule, less each access step after which the same thread goes on.
Decisions without_idle_accesses(Decisions decisions);

// The proposals for one schedule, boldest first.
class Reorderings {
 public:
  explicit Reorderings(Decisions decisions);

  std::size_t size() const { return edits_.size(); }
  Decisions operator[](std::size_t index) const;

 private:
  // Decisions from one switch of thread to the next.
  struct Run {
    std::size_t begin, end;
    std::uint32_t thread;
  };
  struct Edit {
    enum class Kind : std::uint8_t {
      truncate,  // Drop the runs from `first` on.
      gather,    // In the runs [first, last), let each thread do all of its work at once.
      postpone,  // Move run `first` to just before run `last`.
      advance,   // Move run `last` to just after run `first`.
      swap,      // Let the thread of run `first` go on for `last` more decisions, then the others
                 // finish.
      calm,      // Make the choices in the decisions [first, last) uneventful.
    } kind;
    std::size_t first, last;
  };

  void add_edits_around(std::size_t run);
  std::size_t next_run_of_same_thread(std::size_t run) const;

  Decisions decisions_;
  std::vector<Run> runs_;
  std::vector<Edit> edits_;
};

}  // namespace poolcheck::stress
