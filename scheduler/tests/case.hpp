// A case is a small program and the exact set of outcomes that its schedules must show.
#pragma once

#include <string_view>

namespace poolcheck::scheduler::test {

struct Case {
  Case(const char* name, const char* outcomes, const char* options, int (*body)());

  const char* name;
  const char*
      outcomes;  // Sorted, and separated by commas: "0, 1, deadlock". A number is an exit status.
  const char* options;  // Words that host.cpp reads.
  int (*body)();
  const Case* next;
};

inline constexpr const char* kOptionsVariable = "POOLCHECK_CASE_OPTIONS";

}  // namespace poolcheck::scheduler::test

#define POOLCHECK_CASE(name, outcomes, options)                                          \
  static int name();                                                                     \
  static const poolcheck::scheduler::test::Case k##name(#name, outcomes, options, name); \
  static int name()
