#include "builder/recipe.hpp"

#include <gmock/gmock.h>

#include "scratch_folder.hpp"

namespace poolcheck::cli {
namespace {

using RecipeTest = InScratchFolder;

TEST_F(RecipeTest, SurvivesItsJson) {
  const Recipe recipe{"/a", "clang++", "", "text", {"x.cpp", "y z.c"}, {"-DQ=\"q\""}, ""};
  const Recipe read = parse_recipe(to_json(recipe), "file");
  EXPECT_EQ(read.directory, "/a");
  EXPECT_EQ(read.compiler, "clang++");
  EXPECT_EQ(read.adapter_text, "text");
  EXPECT_EQ(read.sources, recipe.sources);
  EXPECT_EQ(read.flags, recipe.flags);
}

TEST_F(RecipeTest, DamageIsAnInputError) {
  for (const char* json : {"", "[]", "{}", R"({"sources": 1})", R"({"sources": [1]})"}) {
    EXPECT_THROW(parse_recipe(json, "file"), stress::InputError) << json;
  }
}

TEST_F(RecipeTest, AbsolutePathsFollowAMovedCheckout) {
  const std::string source = write("new/src/pool.cpp", "");
  write("new/build/stamp", "");
  Recipe recipe;
  recipe.directory = "/ci/old/build";
  recipe.sources = {"/ci/old/src/pool.cpp"};
  recipe.flags = {"-I/ci/old/src", "-I/usr/include", "-DPATH=a/b"};

  const std::optional<Recipe> moved = relocated(recipe, folder_ / "new/build");
  ASSERT_TRUE(moved);
  EXPECT_EQ(moved->sources, Words{source});
  EXPECT_THAT(moved->flags, testing::ElementsAre("-I" + (folder_ / "new/src").string(),
                                                 "-I/usr/include", "-DPATH=a/b"));
  EXPECT_FALSE(relocated(recipe, folder_));
}

}  // namespace
}  // namespace poolcheck::cli
