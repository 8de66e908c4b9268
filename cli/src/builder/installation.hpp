// Where poolcheck's own files are. The build tree has the layout of an installation.
#pragma once

#include <filesystem>

namespace poolcheck::cli {

struct Installation {
  std::filesystem::path program;
  std::filesystem::path headers;
  std::filesystem::path libraries;
  std::filesystem::path data;  // Holds adapters/.
};

// Found from the running program's path, so an installation can be moved.
const Installation& installation();

}  // namespace poolcheck::cli
