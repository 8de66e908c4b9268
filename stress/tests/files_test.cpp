#include "poolcheck/stress/files.hpp"

#include <gmock/gmock.h>

#include "complaint.hpp"

namespace poolcheck::stress {
namespace {

namespace fs = std::filesystem;

TEST(Files, WritingMakesFoldersAndLeavesOnlyTheFile) {
  const ScratchFile file;
  const fs::path nested = file.path().parent_path() / "a folder" / "é.json";
  write_atomically(nested, "old");
  write_atomically(nested, "new");
  EXPECT_EQ(read_file(nested), "new");
  EXPECT_EQ(std::distance(fs::directory_iterator(nested.parent_path()), {}), 1);
}

TEST(Files, WritingFollowsALink) {
  const ScratchFile file("old");
  const fs::path link = file.path().parent_path() / "link";
  fs::create_symlink(file.path(), link);
  write_atomically(link, "new");
  EXPECT_TRUE(fs::is_symlink(link));
  EXPECT_EQ(read_file(file.path()), "new");
}

TEST(Files, AFailedWriteNamesTheCauseAndLeavesNoDraft) {
  const ScratchFile file("kept");
  const fs::path folder = file.path().parent_path() / "folder";
  fs::create_directory(folder);
  EXPECT_THAT(complaint([&] { write_atomically(folder, "text"); }),
              testing::HasSubstr("Is a directory"));
  EXPECT_THAT(complaint([&] { write_atomically(file.path() / "below", "text"); }),
              testing::HasSubstr("Not a directory"));
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.parent_path()), {}), 2);
  EXPECT_EQ(read_file(file.path()), "kept");
}

TEST(Files, AFileThatIsTooLargeIsRefused) {
  const ScratchFile file;
  fs::resize_file(file.path(), kMaxFileBytes + 1);
  EXPECT_THAT(complaint([&] { read_file(file.path()); }), testing::HasSubstr("limit of 64 MiB"));
}

}  // namespace
}  // namespace poolcheck::stress
