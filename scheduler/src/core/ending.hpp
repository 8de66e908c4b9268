// The ways in which a schedule ends. Each is called by the running thread and does not return.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/state.hpp"

namespace poolcheck::scheduler {

// For endings that belong to no one place in the code.
[[noreturn]] void end_schedule(Ending ending, const char* detail = "");
[[noreturn]] void end_by_exit(int status);
// For endings that the running thread brings about at `site`.
[[noreturn]] void end_at(Site site, Ending ending, const char* detail, int status = 0);
[[noreturn]] void end_by_use_after_free(Thread& self, std::uintptr_t address, std::size_t size,
                                        AccessKind kind, Site site, const char* detail);

struct Race {
  std::uintptr_t address;  // A byte that both sides touch.
  std::size_t size;
  AccessKind kind;
  Site site;
  ThreadId earlier_thread;
  AccessKind earlier_kind;
};
// Returns only if the plan says to pass over this race.
void found_race(Thread& self, const Race& race);

// For a race or a use after free that another detector has found and described. It too may return.
void found_by_sanitizer(Ending ending, const Access& access, const Access& earlier);

void begin_endings(const Plan& plan);

// After the end, each thread is switched to once more, to say where it stands. Only the
// thread that asks returns from this.
void show_stack_to_inspector(Thread& self);

// Where a program failed before its checkpoint, when no trace could be recorded yet.
const Access& latest_culprit();

}  // namespace poolcheck::scheduler
