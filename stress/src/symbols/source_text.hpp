// What ids take from the user's source. It is the same however a file is indented or saved, and
// empty if the file cannot be read.
#pragma once

#include <cstddef>
#include <string>

namespace poolcheck::stress {

// A line's code without spaces or comments. Many lambdas open alike, so with `into_body` it goes on
// to the first line that does more than open a block.
std::string code_on_line(const std::string& file, std::size_t number, bool into_body);

// What stands between each line's first and last double quote.
std::string quoted_text_in(const std::string& file);

}  // namespace poolcheck::stress
