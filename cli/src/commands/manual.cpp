// Writes the man page from the options themselves, so that it cannot fall behind them.
#include "commands/command.hpp"
#include "commands/terminal.hpp"

namespace poolcheck::cli {
namespace {

constexpr const char* kManualOpening = R"(.TH POOLCHECK 1 "" "poolcheck )" POOLCHECK_VERSION R"("
.SH NAME
poolcheck \- test thread pools and threaded programs, one schedule at a time
.SH SYNOPSIS
.B poolcheck
.I COMMAND
.RI [ FILES ]
.RI [ OPTIONS ]
.RB [ \-\-
.IR FLAGS ]
.SH DESCRIPTION
poolcheck compiles unmodified C or C++ code, runs its threads in a great many orders,
and injects faults.
When a promise breaks, it prints the smallest scenario, the interleaving and the source lines,
and saves a file that replays the failure.
.SH COMMANDS
)";

constexpr const char* kManualClosing = R"(.SH EXIT STATUS
.TP
.B 0
Held.
.TP
.B 1
Violated.
.TP
.B 2
A wrong call, or the code does not build.
.TP
.B 3
Inconclusive.
.SH ENVIRONMENT
.TP
.B CXX
The compiler, g++ or clang++, for C sources too. The default is c++.
.TP
.B POOLCHECK_CACHE
The folder for compiled code. The default is poolcheck/build in the user's cache folder.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The manual, in share/doc/poolcheck of the installation.
)";

std::string roff_line(const std::string& text) {
  std::string line = "\\&";
  for (const char byte : text) {
    line += byte == '-' ? "\\-" : byte == '\\' ? "\\e" : std::string(1, byte);
  }
  return line + "\n";
}

std::string manual_section(const CLI::App& command) {
  std::string text = ".SS poolcheck " + command.get_name() + "\n" +
                     roff_line(command.get_description() + ". " + command.get_footer());
  for (const CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    text += ".TP\n.B " + roff_line(option->get_name() + " " + option->get_type_name()) +
            roff_line(option->get_description() + ".");
  }
  return text;
}

}  // namespace

Action define_manual(CLI::App& app) {
  app.group("");  // Only the build calls it.
  return [&app](const Words&) {
    std::string page = kManualOpening;
    const auto is_listed = [](const CLI::App* command) { return !command->get_group().empty(); };
    for (const CLI::App* command : std::as_const(*app.get_parent()).get_subcommands(is_listed)) {
      page += manual_section(*command);
    }
    print(page + kManualClosing);
    return 0;
  };
}

}  // namespace poolcheck::cli
