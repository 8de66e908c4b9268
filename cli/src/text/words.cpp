#include "poolcheck/cli/words.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <clocale>
#include <cstdio>
#include <cwchar>
#include <cwctype>
#include <filesystem>
#include <iterator>
#include <sstream>

namespace poolcheck::cli {
namespace {

// Makes the C library decode UTF-8 on this thread, whatever the user's locale.
class Utf8Locale {
 public:
  Utf8Locale() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  Utf8Locale(const Utf8Locale&) = delete;
  Utf8Locale& operator=(const Utf8Locale&) = delete;
  ~Utf8Locale() { uselocale(previous_); }

 private:
  locale_t previous_;
};

std::string escape_all_but(std::string_view text, std::string_view kept_controls) {
  const Utf8Locale locale;
  std::string result;
  while (!text.empty()) {
    wchar_t character = 0;
    std::mbstate_t state{};
    std::size_t length = std::mbrtowc(&character, text.data(), text.size(), &state);
    const bool valid = length >= 1 && length <= text.size();
    if (valid && (std::iswprint(character) != 0 ||
                  kept_controls.find(text.front()) != std::string_view::npos)) {
      result += text.substr(0, length);
    } else {
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\x%02x", static_cast<unsigned char>(text[0]));
      result += escape.data();
      length = 1;
    }
    text.remove_prefix(length);
  }
  return result;
}

std::size_t missing_width(std::string_view text, std::size_t width) {
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const auto used = std::count_if(text.begin(), text.end(), starts_character);
  return width - std::min(width, static_cast<std::size_t>(used));
}

}  // namespace

std::string printable(std::string_view text) { return escape_all_but(text, ""); }

std::string printable_lines(std::string_view text) {
  return escape_all_but(join(split_lines(text), "\n"), "\n\t");
}

std::vector<std::string> split_lines(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> split_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  std::string result;
  for (const std::string& item : items) {
    if (&item != items.data()) result += separator;
    result += item;
  }
  return result;
}

std::string decimal(double number, int digits) {
  std::ostringstream stream;
  stream.precision(digits);
  stream << std::fixed << number;
  return stream.str();
}

std::string padded(std::string text, std::size_t width) {
  text.append(missing_width(text, width), ' ');
  return text;
}

std::string right_aligned(const std::string& text, std::size_t width) {
  return std::string(missing_width(text, width), ' ') + text;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("_-+=:,./@%").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (!text.empty() && std::all_of(text.begin(), text.end(), is_plain)) return std::string(text);
  // Only $'...' can spell a byte that must not be printed.
  const bool needs_escapes = printable(text) != text;
  std::string quoted;
  for (const char byte : text) {
    if (needs_escapes && (byte == '\'' || byte == '\\')) quoted += '\\';
    quoted += byte == '\'' && !needs_escapes ? "'\\''" : std::string(1, byte);
  }
  return (needs_escapes ? "$'" : "'") + printable(quoted) + "'";
}

std::string nearby_path(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path normal = std::filesystem::path(path).lexically_normal();
  const auto relative = normal.lexically_relative(std::filesystem::current_path(ignored));
  return relative.empty() || *relative.begin() == ".." ? normal : relative;
}

}  // namespace poolcheck::cli
