// The preprocessor's output, cut into tokens.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolcheck::cli {

// Its text points into the preprocessor's output.
struct Token {
  std::string_view text;  // A word, a literal, "::", "->", "..." or one other character.
  std::string_view file;  // As the line marker spells it, without the quotes.
  int line = 0;

  bool is_word() const;
};

using Tokens = std::span<const Token>;

// Keeps the lines of the files for which `wanted(file, is_system_header)` holds.
std::vector<Token> tokenize(std::string_view preprocessed,
                            const std::function<bool(const std::string&, bool)>& wanted);

// A line marker's spelling of a path, with its escapes undone.
std::string unescaped_path(std::string_view spelling);

// The index after the bracket that closes the one at `open`, which may be "<".
std::size_t after_group(Tokens tokens, std::size_t open);

// Splits at the commas that are in no brackets.
std::vector<Tokens> split_at_commas(Tokens tokens);

// The first `text` that is in no brackets, or tokens.size().
std::size_t find_outside_groups(Tokens tokens, std::string_view text);

// As source text.
std::string spelled(Tokens tokens);

}  // namespace poolcheck::cli
