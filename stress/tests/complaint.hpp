#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "poolcheck/stress/files.hpp"

namespace poolcheck::stress {

// The message of the InputError that the action throws, or nothing.
template <typename Action>
std::string complaint(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

// A file alone in a folder, both of which go away with this.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& contents = "") {
    std::string pattern = std::filesystem::temp_directory_path() / "poolcheck-XXXXXX";
    path_ = std::filesystem::path(mkdtemp(pattern.data())) / "file.json";
    write(contents);
  }
  ~ScratchFile() { std::filesystem::remove_all(path_.parent_path()); }

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& contents) const { std::ofstream(path_) << contents; }

 private:
  std::filesystem::path path_;
};

}  // namespace poolcheck::stress
