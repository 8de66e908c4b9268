// What a program's libraries mean for how far its race reports can be trusted.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "files/names.hpp"
#include "poolcheck/scheduler/trace.hpp"

namespace poolcheck::stress {

// The C and C++ runtime, the sanitizer's, or poolcheck's own.
inline constexpr auto kRuntimeLibraries =
    words("ld-linux", "linux-vdso", "libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so",
          "libgcc_s.so", "libstdc++.so", "libatomic.so", "libtsan.so", "libclang_rt.",
          "libpoolcheck_controlled");
bool is_runtime_library(std::string_view path);

struct LibrarySurvey {
  // File names. The race detectors see nothing that these do.
  std::vector<std::string> uninstrumented;
  // Those of them that start threads or make raw system calls. They may order the program's
  // accesses with atomics that no detector sees, so a race report could be false.
  std::vector<std::string> synchronising;
  // Instrumented code has a fence instruction of its own, as from inline assembly. A model of weak
  // memory would take it for missing.
  bool has_unseen_fence = false;
};

LibrarySurvey survey_libraries(const scheduler::Trace& trace);

}  // namespace poolcheck::stress
