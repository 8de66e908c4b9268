#include "symbols/vocabulary.hpp"

#include <cctype>
#include <system_error>

#include "symbols/source_text.hpp"
#include "symbols/symbolizer.hpp"

namespace poolcheck::stress {

Vocabulary::Vocabulary(const DebugInfo& file) : text_(file.read_only_data()) {
  // An optimiser turns a short literal into instructions.
  for (const std::string& source : file.source_files()) {
    if (source.starts_with("/usr/") || !is_users({"", source, 1})) continue;
    text_ += '\n' + quoted_text_in(source);
  }
  constexpr int kErrorNumbers = 134;
  for (int error = 1; error < kErrorNumbers; ++error) {
    text_ += '\n' + std::generic_category().message(error);
  }
}

bool Vocabulary::has(std::string_view word) const {
  const auto is_letter_at = [&](std::size_t at) {
    return at < text_.size() && std::isalpha(static_cast<unsigned char>(text_[at])) != 0;
  };
  for (std::size_t at = 0; (at = text_.find(word, at)) != std::string::npos; ++at) {
    // A string may begin right after other data, so a long word may follow a letter.
    if (!is_letter_at(at + word.size()) && (word.size() > 3 || !is_letter_at(at - 1))) return true;
  }
  return false;
}

}  // namespace poolcheck::stress
