// Standard output, and the one line of progress on standard error.
#pragma once

#include <string>

#include "poolcheck/cli/text_report.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// Colour and width as standard output allows them.
TextStyle terminal_style();

// Replaces the progress line. Does nothing unless standard error is a terminal.
void show_status(const std::string& text);
void show_progress(const stress::Progress& progress);

// Each clears the progress line first.
void print(const std::string& text);
void print_error(const std::string& text);

}  // namespace poolcheck::cli
