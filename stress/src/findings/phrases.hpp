// The scheduler's steps and endings in words. `object` and `other` are names, and may be empty.
#pragma once

#include <string>

#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::stress {

// "notifies condition 2, but no thread is waiting"
std::string step_phrase(const scheduler::Step& step, const std::string& object,
                        const std::string& other);

// "writes variable 1"
std::string racy_phrase(scheduler::AccessKind kind, const std::string& variable);

// "has yet to write variable 1"
std::string announced_phrase(scheduler::AccessKind kind, const std::string& variable);

// "waits for mutex 1, which worker 2 holds"
std::string wait_phrase(const scheduler::ThreadEnd& thread, const std::string& object,
                        const std::string& other);

inline constexpr const char* kFreePhrase = "frees the memory";

// "writes 4 bytes", "destroys mutex 1"
std::string access_phrase(const scheduler::Access& access, const std::string& object);

// "aborts", "exits with status 3": for an outcome that breaks no-crash.
std::string crash_phrase(const scheduler::Outcome& outcome);

}  // namespace poolcheck::stress
