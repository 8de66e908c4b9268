#include "builder/flags.hpp"

#include <gmock/gmock.h>

#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

using testing::ElementsAre;

TEST(Flags, EachGoesToTheStepsThatNeedIt) {
  const SortedFlags sorted =
      sort_flags({"-I", "inc", "-DA=b.cpp", "-std=c++17", "-std=c11", "-O2", "-L/opt/lib", "-l",
                  "z", "more.c", "lib/libx.so.1", "-include", "pre.cpp", "-fsanitize=thread"},
                 "/home");
  EXPECT_THAT(sorted.for_cxx,
              ElementsAre("-I", "inc", "-DA=b.cpp", "-std=c++17", "-O2", "-include", "pre.cpp"));
  EXPECT_THAT(sorted.for_c,
              ElementsAre("-I", "inc", "-DA=b.cpp", "-std=c11", "-O2", "-include", "pre.cpp"));
  EXPECT_THAT(sorted.for_linker, ElementsAre("-O2", "-L/opt/lib", "-l", "z", "lib/libx.so.1"));
  EXPECT_THAT(sorted.sources, ElementsAre("more.c"));
  EXPECT_THAT(sorted.include_folders, ElementsAre("/home/inc"));
  EXPECT_THAT(sorted.library_folders, ElementsAre("/opt/lib", "/home/lib"));
}

TEST(Flags, ThoseThatWouldBlindTheEnginesAreRefused) {
  for (const char* flag : {"-fsanitize=address", "-fno-sanitize=all", "-static", "-o", "-I"}) {
    EXPECT_THROW(sort_flags({flag}, "/"), stress::InputError) << flag;
  }
}

TEST(Flags, DependenciesMayHaveOddNames) {
  EXPECT_THAT(parse_compiler_dependencies("object: a.cpp my\\ pool.h \\\n /x/\\#1$$.h\n"),
              ElementsAre("a.cpp", "my pool.h", "/x/#1$.h"));
  EXPECT_THAT(parse_linker_dependencies("out: \\\n  /a b/c.o \\\n  d.a\n\n/a b/c.o:\n\nd\\ e.a:\n"),
              ElementsAre("/a b/c.o", "d e.a"));
}

}  // namespace
}  // namespace poolcheck::cli
