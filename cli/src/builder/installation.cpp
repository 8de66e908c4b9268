#include "builder/installation.hpp"

namespace poolcheck::cli {

const Installation& installation() {
  static const Installation found = [] {
    const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe");
    const std::filesystem::path prefix = program.parent_path().parent_path();
    return Installation{program, prefix / "include", prefix / "lib", prefix / "share/poolcheck"};
  }();
  return found;
}

}  // namespace poolcheck::cli
