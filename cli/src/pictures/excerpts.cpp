#include "pictures/excerpts.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

std::vector<std::string> source_lines(const std::string& file) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) return {};
  try {
    const std::string text = stress::read_file(file);
    return split_lines(text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size())
                                                        : text);
  } catch (const stress::InputError&) {
    return {};  // The page says that the source is missing; the finding matters more.
  }
}

}  // namespace

std::map<std::uint32_t, std::string> excerpts_of(const std::string& file,
                                                 const std::set<std::uint32_t>& places) {
  const std::vector<std::string> lines = source_lines(file);
  std::map<std::uint32_t, std::string> excerpts;
  for (const std::uint32_t place : places) {
    if (place == 0 || place > lines.size()) continue;
    const std::size_t last = std::min<std::size_t>(lines.size(), place + kExcerptReach);
    for (std::uint32_t line = place - std::min(place - 1, kExcerptReach); line <= last; ++line) {
      if (excerpts.contains(line)) continue;
      const std::string& text = lines[line - 1];
      excerpts[line] = printable_lines(text.substr(0, kMaxExcerptLineBytes)) +
                       (text.size() > kMaxExcerptLineBytes ? " ..." : "");
    }
  }
  return excerpts;
}

}  // namespace poolcheck::cli
