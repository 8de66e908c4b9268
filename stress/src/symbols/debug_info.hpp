#pragma once

#include <cstdint>
#include <memory>
#include <set>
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

  std::string_view read_only_data() const;
  std::set<std::string> source_files() const;

 private:
  class Reader;
  std::unique_ptr<Reader> reader_;
};

// "ns::Pool<int>::run(int) const" becomes "ns::Pool::run".
std::string plain_function_name(std::string_view demangled);

}  // namespace poolcheck::stress
