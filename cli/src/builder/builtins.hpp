// The adapters that come with poolcheck. Each is one file, adapters/NAME.cpp, compiled on demand.
// Comment lines in it say what else it needs:
//
//   // poolcheck-package: libfoo-dev      named when it does not build
//   // poolcheck-flags: -lfoo
//   // poolcheck-pkg-config: foo
//   // poolcheck-sources: ../pool/src     files or folders, relative to the adapter
#pragma once

#include <string>

#include "builder/tool.hpp"

namespace poolcheck::cli {

struct Builtin {
  Words sources;  // The adapter first.
  Words flags;
  std::string advice;  // For when it does not build: the package to install. May be empty.
};

// Sorted.
Words builtin_names();

// The first line of the adapter's opening comment, and the package that it needs.
std::string builtin_summary(const std::string& name);

// Throws InputError if there is no such adapter, or pkg-config does not know its library.
Builtin load_builtin(const std::string& name);

}  // namespace poolcheck::cli
