#pragma once

#include <string>

#include "symbols/debug_info.hpp"

namespace poolcheck::stress {

// The words that a program or library can print without making them up as it runs.
class Vocabulary {
 public:
  explicit Vocabulary(const DebugInfo& file);

  bool has(std::string_view word) const;

 private:
  std::string text_;
};

}  // namespace poolcheck::stress
