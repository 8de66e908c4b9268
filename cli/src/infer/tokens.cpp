#include "infer/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

namespace poolcheck::cli {
namespace {

bool is_word_character(char character) {
  const auto byte = static_cast<unsigned char>(character);
  return std::isalnum(byte) != 0 || character == '_' || byte >= 0x80;
}

std::size_t quoted_length(std::string_view text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0] && text[end] != '\n') {
    end += text[end] == '\\' ? 2 : 1;
  }
  return std::min(end + 1, text.size());
}

std::size_t token_length(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'') return quoted_length(text);
  if (text.starts_with("...")) return 3;
  if (text.starts_with("::") || text.starts_with("->")) return 2;
  if (!is_word_character(text[0])) return 1;
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  std::size_t end = 1;
  while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '\''))) {
    ++end;
  }
  if (text.substr(end - 1).starts_with("R\"")) {
    const std::string closing =
        ")" + std::string(text.substr(end + 1, text.find('(', end) - end - 1)) + "\"";
    return std::min(text.find(closing, end), text.size() - closing.size()) + closing.size();
  }
  return end;
}

bool opens_group(Tokens tokens, std::size_t index) {
  const std::string_view text = tokens[index].text;
  if (text == "<") return index > 0 && tokens[index - 1].is_word();
  return text == "(" || text == "[" || text == "{";
}

}  // namespace

bool Token::is_word() const {
  return is_word_character(text[0]) && std::isdigit(static_cast<unsigned char>(text[0])) == 0;
}

std::string unescaped_path(std::string_view spelling) {
  constexpr int kOctal = 8;
  std::string path;
  for (std::size_t at = 0; at < spelling.size(); ++at) {
    if (spelling[at] != '\\' || at + 1 == spelling.size()) {
      path += spelling[at];
      continue;
    }
    const std::string_view digits = spelling.substr(++at, 3);
    int byte = 0;
    if (std::from_chars(digits.begin(), digits.end(), byte, kOctal).ptr == digits.end()) {
      path += static_cast<char>(byte);
      at += digits.size() - 1;
    } else {
      path += spelling[at];
    }
  }
  return path;
}

std::vector<Token> tokenize(std::string_view text,
                            const std::function<bool(const std::string&, bool)>& wanted) {
  std::vector<Token> tokens;
  Token place;
  bool keep = false;
  bool at_line_start = true;
  while (!text.empty()) {
    if (at_line_start && (text[0] == '#' || !keep)) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      ++place.line;
      const std::size_t open = line.find('"');
      if (!line.starts_with("# ") || open == std::string_view::npos) continue;
      std::from_chars(line.begin() + 2, line.end(), place.line);
      const std::size_t close = line.rfind('"');
      const std::string_view file = line.substr(open + 1, close - open - 1);
      // A system header's macro also gets a marker, with the flag, in the file that expands it.
      if (file == place.file) continue;
      place.file = file;
      keep = wanted(unescaped_path(file), line.find('3', close) != std::string_view::npos);
      continue;
    }
    at_line_start = text[0] == '\n';
    place.text = text.substr(0, token_length(text));
    if (std::isspace(static_cast<unsigned char>(text[0])) == 0) tokens.push_back(place);
    place.line += static_cast<int>(std::count(place.text.begin(), place.text.end(), '\n'));
    text.remove_prefix(place.text.size());
  }
  return tokens;
}

std::size_t after_group(Tokens tokens, std::size_t open) {
  const bool is_angled = tokens[open].text == "<";
  int brackets = 0;
  int angles = 0;
  for (std::size_t at = open; at < tokens.size(); ++at) {
    const std::string_view text = tokens[at].text;
    if (text == "(" || text == "[" || text == "{") ++brackets;
    if (text == ")" || text == "]" || text == "}") --brackets;
    if (is_angled && (brackets < 0 || (brackets == 0 && text == ";"))) break;
    if (is_angled && brackets == 0 && text == "<") ++angles;
    if (is_angled && brackets == 0 && text == ">") --angles;
    if (brackets == 0 && angles == 0) return at + 1;
  }
  return is_angled ? open + 1 : tokens.size();  // A "<" that nothing closes is a comparison.
}

std::size_t find_outside_groups(Tokens tokens, std::string_view text) {
  std::size_t at = 0;
  while (at < tokens.size() && tokens[at].text != text) {
    at = opens_group(tokens, at) ? after_group(tokens, at) : at + 1;
  }
  return at;
}

std::vector<Tokens> split_at_commas(Tokens tokens) {
  std::vector<Tokens> parts;
  while (!tokens.empty()) {
    const std::size_t comma = find_outside_groups(tokens, ",");
    parts.push_back(tokens.first(comma));
    tokens = tokens.subspan(std::min(comma + 1, tokens.size()));
  }
  return parts;
}

std::string spelled(Tokens tokens) {
  std::string text;
  for (const Token& token : tokens) {
    if (!text.empty() && is_word_character(text.back()) && is_word_character(token.text[0])) {
      text += ' ';
    }
    text += token.text;
  }
  return text;
}

}  // namespace poolcheck::cli
