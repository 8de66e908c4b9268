// What the command and a probe say to each other.
//
// With no arguments, a probe prints "@trial CANDIDATE offer FORM RETURNS" for each expression that
// compiled. Otherwise each argument is an experiment, "NAME MAKING STARTER SUBMIT FIRST SECOND",
// whose numbers are candidates. All run at once, each in a process of its own, and print
// "@trial ARGUMENT FACT VALUE", where ARGUMENT counts from 0.
#pragma once

#include <cstddef>

namespace poolcheck::trial {

inline constexpr const char* kLinePrefix = "@trial ";
inline constexpr int kNoCandidate = -1;

inline constexpr std::size_t kWidthWorkers = 3;
inline constexpr std::size_t kOverflowCapacity = 4;

}  // namespace poolcheck::trial
