#include "core/last_words.hpp"

#include "core/state.hpp"

namespace poolcheck::scheduler {
namespace {

class LastLine {
 public:
  void clear() { text_[length_ = 0] = '\0'; }

  void add(char letter) {
    if (letter == '\n') is_complete_ = true;
    if (letter == '\n' || letter == '\0') return;
    if (is_complete_) clear();
    is_complete_ = false;
    if (letter == '/') return drop_folder();
    const bool is_digit = letter >= '0' && letter <= '9';
    if (length_ + 1 == text_.size() || (is_digit && length_ > 0 && text_[length_ - 1] == '#'))
      return;
    text_[length_++] = is_digit ? '#' : letter;
    text_[length_] = '\0';
  }

  bool empty() const { return length_ == 0; }
  const char* text() const { return text_.data(); }

 private:
  // Or the length of a checkout's path would decide how much of the line fits.
  void drop_folder() {
    length_ = std::string_view(text_.data(), length_).rfind(' ') + 1;
    text_[length_] = '\0';
  }

  decltype(Outcome::detail) text_{};
  std::size_t length_ = 0;
  bool is_complete_ = false;
};

constinit LastLine last_output, last_error;
std::uint32_t spoken_at = 0;

}  // namespace

void forget_last_words() {
  last_output.clear();
  last_error.clear();
  spoken_at = UINT32_MAX;
}

void note_printed(bool is_error, std::string_view text) {
  spoken_at = run.steps;
  for (const char letter : text) (is_error ? last_error : last_output).add(letter);
}

const char* last_words() { return (last_error.empty() ? last_output : last_error).text(); }

bool has_spoken_in_this_step() { return spoken_at == run.steps; }

}  // namespace poolcheck::scheduler
