#include "poolcheck/cli/words.hpp"

#include <gtest/gtest.h>

#include "builder/tool.hpp"

namespace poolcheck::cli {
namespace {

TEST(Words, PrintableKeepsTextAndShowsWhatIsNot) {
  EXPECT_EQ(printable("caf\xc3\xa9 \xe6\x97\xa5"), "caf\xc3\xa9 \xe6\x97\xa5");
  EXPECT_EQ(printable("caf\xe9"), "caf\\xe9");
  EXPECT_EQ(printable("\x1b[0m\n"), "\\x1b[0m\\x0a");
  EXPECT_EQ(printable(std::string_view("a\0b", 3)), "a\\x00b");
  EXPECT_EQ(printable("\xed\xa0\x80"), "\\xed\\xa0\\x80") << "a surrogate";
  EXPECT_EQ(printable("\xef\xbf\xbf"), "\\xef\\xbf\\xbf") << "not allowed in XML";
  EXPECT_EQ(printable("\xe6\x97"), "\\xe6\\x97") << "cut short";
}

TEST(Words, PrintableLinesKeepsBreaksAndTabs) {
  EXPECT_EQ(printable_lines("a\tb\r\nc\rd\n"), "a\tb\nc\\x0dd");
}

TEST(Words, NumbersAreGroupedAndNounsAgree) {
  EXPECT_EQ(grouped(999), "999");
  EXPECT_EQ(grouped(1'234'567), "1,234,567");
  EXPECT_EQ(counted(1, "step"), "1 step");
  EXPECT_EQ(counted(1000, "step"), "1,000 steps");
}

TEST(Words, PaddingCountsCharactersNotBytes) { EXPECT_EQ(padded("\xc3\xa9", 3), "\xc3\xa9  "); }

TEST(Words, AShellReadsAQuotedWordBack) {
  for (const std::string word :
       {"plain/file.json", "", "a b", "it's $HOME `id` \\n", "\xe9\n'\\1"}) {
    EXPECT_EQ(run_tool({"bash", "-c", "printf %s " + shell_word(word)}).output, word);
  }
}

}  // namespace
}  // namespace poolcheck::cli
