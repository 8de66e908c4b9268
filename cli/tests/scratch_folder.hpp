#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {

// Gives each test an empty folder.
class InScratchFolder : public testing::Test {
 protected:
  InScratchFolder() {
    std::string pattern = testing::TempDir() + "poolcheck-XXXXXX";
    folder_ = mkdtemp(pattern.data());
  }
  ~InScratchFolder() override { std::filesystem::remove_all(folder_); }

  std::filesystem::path write(const std::string& name, const std::string& contents) const {
    stress::write_atomically(folder_ / name, contents);
    return folder_ / name;
  }

  std::filesystem::path folder_;
};

}  // namespace poolcheck::cli
