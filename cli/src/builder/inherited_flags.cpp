#include "builder/inherited_flags.hpp"

#include <wordexp.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

Words split_as_shell(const std::string& text, const std::filesystem::path& file) {
  wordexp_t expansion{};
  if (wordexp(text.c_str(), &expansion, WRDE_NOCMD) != 0) {
    throw stress::InputError(file.string() + ": cannot split into flags: " + text);
  }
  Words words(expansion.we_wordv, expansion.we_wordv + expansion.we_wordc);
  wordfree(&expansion);
  return words;
}

// These serve the project's own binaries. Coverage counters would race with one another.
bool clashes_with_engines(const std::string& flag) {
  constexpr std::array<std::string_view, 8> kPrefixes = {
      "-fsanitize", "-fno-sanitize",   "-static",    "--coverage",
      "-fprofile-", "-ftest-coverage", "-fcoverage", "-flto"};
  return std::any_of(kPrefixes.begin(), kPrefixes.end(),
                     [&](std::string_view prefix) { return flag.starts_with(prefix); });
}

bool is_too_old_for_adapter(const std::string& flag) {
  constexpr std::array<std::string_view, 9> kVersions = {"++98", "++03", "++0x", "++11", "++1y",
                                                         "++14", "++1z", "++17", "-ansi"};
  return (flag.starts_with("-std=") || flag == "-ansi") &&
         std::any_of(kVersions.begin(), kVersions.end(),
                     [&](std::string_view version) { return flag.ends_with(version); });
}

}  // namespace

Words read_inherited_flags(const std::filesystem::path& file, stress::SubjectKind kind) {
  constexpr std::string_view kShell = "SHELL:";
  Words flags;
  for (std::string line : split_lines(stress::read_file(file))) {
    if (line.ends_with('\r')) line.pop_back();
    const Words words =
        line.starts_with(kShell) ? split_as_shell(line.substr(kShell.size()), file) : Words{line};
    flags.insert(flags.end(), words.begin(), words.end());
  }
  std::erase_if(flags, [kind](const std::string& flag) {
    return flag.empty() || clashes_with_engines(flag) ||
           (kind == stress::SubjectKind::pool && is_too_old_for_adapter(flag));
  });
  return flags;
}

}  // namespace poolcheck::cli
