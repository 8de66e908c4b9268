#include "builder/build_cache.hpp"

#include <atomic>
#include <fstream>
#include <future>

#include "scratch_folder.hpp"

namespace poolcheck::cli {
namespace {

class BuildCacheTest : public InScratchFolder {
 protected:
  // Copies `input`, then calls `meanwhile`.
  BuildStep copying(
      const std::string& input, const std::function<void()>& meanwhile = [] {}) {
    const std::filesystem::path file = folder_ / input;
    const auto make = [this, file, meanwhile](const std::filesystem::path& product, const auto&) {
      ++builds_;
      std::ofstream(product) << stress::read_file(file);
      meanwhile();
      return Words{file};
    };
    return {{"copy", input}, {folder_ / "first"}, make};
  }

  BuildCache cache(std::uintmax_t max_bytes = BuildCache::kDefaultBytes) const {
    return BuildCache(folder_ / "cache", max_bytes);
  }

  std::string product_of(const BuildStep& step) const {
    return stress::read_file(cache().obtain(step));
  }

  std::atomic<int> builds_{0};
};

TEST_F(BuildCacheTest, OnlyContentsDecide) {
  write("a.h", "one");
  EXPECT_EQ(product_of(copying("a.h")), "one");
  const auto modified = last_write_time(write("a.h", "one"));
  EXPECT_EQ(product_of(copying("a.h")), "one");
  EXPECT_EQ(builds_, 1);

  last_write_time(write("a.h", "two"), modified);
  EXPECT_EQ(product_of(copying("a.h")), "two");
}

TEST_F(BuildCacheTest, ANewFileThatHidesAnInputIsNoticed) {
  write("second/pool/a.h", "one");
  product_of(copying("second/pool/a.h"));
  write("first/unrelated.h", "");
  product_of(copying("second/pool/a.h"));
  EXPECT_EQ(builds_, 1);
  write("first/pool/a.h", "two");
  product_of(copying("second/pool/a.h"));
  EXPECT_EQ(builds_, 2);
}

TEST_F(BuildCacheTest, AnEditInMidBuildLeavesNoStaleProduct) {
  write("a.h", "old");
  product_of(copying("a.h", [&] { write("a.h", "new"); }));
  EXPECT_EQ(product_of(copying("a.h")), "new");
}

TEST_F(BuildCacheTest, AFailedBuildLeavesNothing) {
  write("a.h", "one");
  EXPECT_THROW(product_of(copying("a.h", [] { throw std::runtime_error("no"); })),
               std::runtime_error);
  EXPECT_TRUE(is_empty(folder_ / "cache"));
}

TEST_F(BuildCacheTest, EvictionSparesWhatIsInUseAndWhatIsNotOurs) {
  for (const char* name : {"used", "idle", "next"}) write(name, name);
  const std::filesystem::path foreign = write("cache/notes.txt", "mine");
  BuildCache user = cache();
  const std::filesystem::path used = user.obtain(copying("used"));
  const std::filesystem::path idle = cache().obtain(copying("idle"));
  cache(0).obtain(copying("next"));
  EXPECT_TRUE(exists(used));
  EXPECT_TRUE(exists(foreign));
  EXPECT_FALSE(exists(idle));
}

TEST_F(BuildCacheTest, ManyUsersMayBuildAndEvictAtOnce) {
  write("0", "zero");
  write("1", "one");
  const auto use = [&] {
    for (int round = 0; round < 100; ++round) {
      BuildCache mine = cache(0);
      const std::filesystem::path product = mine.obtain(copying(std::to_string(round % 2)));
      EXPECT_EQ(stress::read_file(product), round % 2 == 0 ? "zero" : "one");
    }
  };
  std::vector<std::future<void>> users(4);
  for (auto& user : users) user = std::async(std::launch::async, use);
  for (auto& user : users) user.get();
}

}  // namespace
}  // namespace poolcheck::cli
