#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "poolcheck/stress/report.hpp"

namespace poolcheck::stress {

// The symbols and DWARF of one program or library.
class DebugInfo {
 public:
  explicit DebugInfo(const std::string& path);
  ~DebugInfo();

  // The function at an address in the file, then each function that it was inlined into. Without
  // line information, one frame that names the file itself.
  CallStack frames_at(std::uint64_t address);

  // Whether this stands as a whole word in one of the file's string constants, or in the C
  // library's error messages.
  bool has_constant_word(std::string_view word) const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

// "ns::Pool<int>::run(int) const" becomes "ns::Pool::run".
std::string plain_function_name(std::string_view demangled);

}  // namespace poolcheck::stress
