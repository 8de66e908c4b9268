// Sorts the user's one list of compiler and linker flags by the step that needs each.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "builder/tool.hpp"

namespace poolcheck::cli {

enum class FileKind : std::uint8_t { c_source, cxx_source, header, linker_input, unknown };

FileKind file_kind(const std::filesystem::path& file);

struct SortedFlags {
  Words for_c;
  Words for_cxx;
  Words for_linker;
  Words sources;  // Given among the flags, as one would to a compiler.
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::filesystem::path> library_folders;
};

// Relative folders start at `directory`. Throws InputError for a flag that no engine can work with.
SortedFlags sort_flags(const Words& flags, const std::filesystem::path& directory);

// The prerequisites in a compiler's Makefile rule, as -MD writes it.
Words parse_compiler_dependencies(const std::string& rule);

// The same from a linker's --dependency-file, which has one a line and may not escape spaces.
Words parse_linker_dependencies(const std::string& rules);

}  // namespace poolcheck::cli
