#pragma once

#include <map>
#include <optional>
#include <string>

#include "files/names.hpp"
#include "poolcheck/scheduler/trace.hpp"
#include "poolcheck/stress/report.hpp"
#include "symbols/debug_info.hpp"
#include "symbols/vocabulary.hpp"

namespace poolcheck::stress {

// Turns a worker's addresses into places in the user's code. Each file is read once.
class Symbolizer {
 public:
  CallStack user_frames(const scheduler::Trace& trace, const scheduler::Stack& stack);
  // Only as far as the harness's innermost call on the pool, which a task may have made.
  CallStack frames_of_call(const scheduler::Trace& trace, const scheduler::Stack& stack);

  // Whether the name of any function on the stack, the user's or not, begins like this.
  bool is_inside(const scheduler::Trace& trace, const scheduler::Stack& stack,
                 std::string_view prefix);

  // Whether the word is written in the program or its libraries, and not made up as it runs.
  bool is_constant_word(const scheduler::Trace& trace, std::string_view word);

 private:
  // What is at one address.
  struct Place {
    CallStack user_frames;
    bool calls_adapter = false;
  };
  struct File {
    explicit File(const std::string& path) : debug_info(path) {}
    DebugInfo debug_info;
    std::optional<Vocabulary> vocabulary;
    std::map<std::uintptr_t, Place> places;  // By address in the file.
  };
  const Place& place_at(const std::string& path, std::uintptr_t address);

  std::map<std::string, File> files_;
};

// Parts of the paths, and beginnings of the names, of the standard library and poolcheck's harness.
// Packaged pools are in /usr/include too, and the reference pool is in poolcheck's namespace, so
// neither of those decides.
inline constexpr const char* kAdapterGlue = "/include/poolcheck/properties/";
inline constexpr auto kForeignFiles =
    words("/include/c++/", "-linux-gnu/c++/", "-linux-gnu/bits/", kAdapterGlue,
          "/include/poolcheck/task.hpp", "/include/poolcheck/gtest.hpp", "/stress/src/native/",
          "/stress/src/worker/", "/libsanitizer/", "/compiler-rt/");
inline constexpr auto kForeignNames =
    words("std::", "__gnu_cxx::", "__tsan", "__sanitizer", "__interceptor_", "__wrap_",
          "poolcheck::properties::", "poolcheck::scheduler::", "poolcheck::stress::",
          "poolcheck::faults::");

bool is_users(const Frame& frame);

}  // namespace poolcheck::stress
