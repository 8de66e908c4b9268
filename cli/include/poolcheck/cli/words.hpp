// Small pieces of wording, and the means to show the user's text safely.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "poolcheck/properties/numbers.hpp"

namespace poolcheck::cli {

using properties::counted;
using properties::grouped;

// Valid UTF-8 on one line: each invalid byte and control character becomes a visible \xNN.
std::string printable(std::string_view text);

// The same, but line breaks and tabs stay. CRLF becomes LF.
std::string printable_lines(std::string_view text);

// Without their endings, and without an empty one after the last ending.
std::vector<std::string> split_lines(std::string_view text);

// Split at white space.
std::vector<std::string> split_words(const std::string& text);

std::string join(const std::vector<std::string>& items, std::string_view separator);

// With that many digits after the point.
std::string decimal(double number, int digits);

// Fills with spaces up to `width` characters.
std::string padded(std::string text, std::size_t width);
std::string right_aligned(const std::string& text, std::size_t width);

// One printable word for a POSIX shell, quoted only if need be.
std::string shell_word(std::string_view text);

// Relative to the current folder if it lies inside it.
std::string nearby_path(const std::string& path);

}  // namespace poolcheck::cli
