#include "text/layout.hpp"

#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

std::string_view escape_sequence(Tone tone) {
  switch (tone) {
    case Tone::plain: return "";
    case Tone::strong: return "\033[1m";
    case Tone::faint: return "\033[2m";
    case Tone::bad: return "\033[1;31m";
    case Tone::good: return "\033[1;32m";
    case Tone::notable: return "\033[1;35m";
  }
  return "";
}

}  // namespace

std::string painted(std::string_view text, Tone tone, const TextStyle& style) {
  if (!style.color || tone == Tone::plain || text.empty()) return std::string(text);
  return std::string(escape_sequence(tone)).append(text).append("\033[0m");
}

std::string wrapped(const std::string& lead, const std::string& text, const TextStyle& style) {
  std::string result;
  std::string line = lead;
  for (const std::string& word : split_words(printable_lines(text))) {
    const bool has_words = line.size() > lead.size();
    if (has_words && line.size() + 1 + word.size() > style.width) {
      result += line + "\n";
      line.assign(lead.size(), ' ');
    } else if (has_words) {
      line += ' ';
    }
    line += word;
  }
  return result + line + "\n";
}

}  // namespace poolcheck::cli
