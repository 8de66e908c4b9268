// The flags that a project's build system would use, less those that poolcheck cannot work with.
#pragma once

#include <filesystem>

#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/report.hpp"

namespace poolcheck::cli {

// The file has one flag a line. As in CMake, a line that starts with SHELL: holds several, quoted
// as for a shell. Throws InputError.
Words read_inherited_flags(const std::filesystem::path& file, stress::SubjectKind kind);

}  // namespace poolcheck::cli
