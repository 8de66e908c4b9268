#pragma once

#include <cstddef>
#include <string>

namespace poolcheck::stress {

// A line's code without its spaces or comment, the same however the file is indented or saved.
// Empty if the file cannot be read.
std::string code_on_line(const std::string& file, std::size_t number);

}  // namespace poolcheck::stress
