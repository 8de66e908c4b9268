#include "commands/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "builder/installation.hpp"
#include "builder/tool.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

bool is_capable_terminal(int descriptor) {
  return isatty(descriptor) != 0 && environment_variable("TERM") != "dumb";
}

std::size_t columns_of(int descriptor) {
  winsize size{};
  const bool known = ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0;
  return known ? size.ws_col : TextStyle{}.width;
}

// So that the printed replay command can be pasted even if poolcheck is not on the PATH.
std::string own_command() {
  std::error_code ignored;
  const auto on_path = find_program("poolcheck");
  if (on_path && equivalent(*on_path, installation().program, ignored)) return "poolcheck";
  const std::string path = nearby_path(installation().program);
  return shell_word(path.find('/') == std::string::npos ? "./" + path : path);
}

void write_now(const std::string& text, std::FILE* stream) {
  show_status("");
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

}  // namespace

TextStyle terminal_style() {
  TextStyle style;
  style.color = is_capable_terminal(STDOUT_FILENO) && environment_variable("NO_COLOR").empty();
  style.width = columns_of(STDOUT_FILENO);
  style.command = own_command();
  return style;
}

void show_status(const std::string& text) {
  static std::string shown;
  if (text == shown || !is_capable_terminal(STDERR_FILENO)) return;
  shown = text;
  // A line that wraps could not be erased.
  const std::string line = printable(text).substr(0, columns_of(STDERR_FILENO) - 1);
  std::fprintf(stderr, "\r%s\033[K", line.c_str());
}

void show_progress(const stress::Progress& progress) {
  constexpr std::size_t kBarWidth = 20;
  const auto filled = static_cast<std::size_t>(std::clamp(progress.fraction, 0.0, 1.0) * kBarWidth);
  show_status("[" + padded(std::string(filled, '='), kBarWidth) + "] " +
              decimal(progress.seconds, 1) + " s, " + std::string(name(progress.engine)) + ", " +
              counted(progress.schedules, "schedule") + ", " +
              counted(progress.findings, "finding"));
}

void print(const std::string& text) { write_now(text, stdout); }
void print_error(const std::string& text) { write_now(text, stderr); }

}  // namespace poolcheck::cli
