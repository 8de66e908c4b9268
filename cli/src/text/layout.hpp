// What the parts of the text report share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "poolcheck/cli/text_report.hpp"

namespace poolcheck::cli {

enum class Tone : std::uint8_t { plain, strong, faint, bad, good, notable };

// Colours the text if the style allows it.
std::string painted(std::string_view text, Tone tone, const TextStyle& style);

// Breaks `text` into lines that fit. The first starts with `lead`; the others line up under it.
std::string wrapped(const std::string& lead, const std::string& text, const TextStyle& style);

// A table of the steps and events, with one column for each thread. Empty if there are none.
std::string interleaving_text(const stress::Finding& finding, const TextStyle& style);

}  // namespace poolcheck::cli
