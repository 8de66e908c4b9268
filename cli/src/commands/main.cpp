#include <algorithm>
#include <map>

#include "builder/builder.hpp"
#include "builder/interrupt.hpp"
#include "commands/command.hpp"
#include "commands/terminal.hpp"

namespace poolcheck::cli {
namespace {

struct Subcommand {
  const char* name;
  const char* summary;
  Action (*define)(CLI::App&);
};

constexpr Subcommand kSubcommands[] = {
    {"check", "Check that a thread pool keeps its promises", define_check},
    {"init", "Print the adapter inferred from a pool's header, to edit", define_init},
    {"survey", "Check many pools, and print a matrix of their invariants", define_survey},
    {"run", "Explore the schedules of any program with a main()", define_run},
    {"replay", "Repeat a saved failure", define_replay},
    {"merge", "Join the reports of a campaign's shards", define_merge},
    {"bench", "Time a thread pool, overload it and close it", define_bench},
    {"list", "List the invariants, faults, contract fields and built-in pools", define_list},
    {"explain", "Describe an invariant, with its usual cause and fix", define_explain},
    {"manual", "Print the man page", define_manual},
};

int dispatch(const Words& words) {
  CLI::App app("Tests thread pools and threaded programs, one schedule at a time.", "poolcheck");
  app.set_version_flag("--version", "poolcheck " POOLCHECK_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 held, 1 violated, 2 wrong call or build failure, 3 inconclusive.");
  app.get_formatter()->column_width(26);
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& subcommand : kSubcommands) {
    CLI::App* command = app.add_subcommand(subcommand.name, subcommand.summary)->footer("");
    actions[command] = subcommand.define(*command);
  }

  const auto dashes = std::find(words.begin(), words.end(), "--");
  try {
    app.parse(Words(std::make_reverse_iterator(dashes), words.rend()));  // CLI11 wants it reversed.
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const bool may_be_flag =
        !chosen.empty() && error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    throw stress::InputError(std::string(error.what()) +
                             (may_be_flag ? "\nFlags that are not poolcheck's go after --" : "") +
                             "\nSee poolcheck " +
                             (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help");
  }
  if (app.get_subcommands().empty()) {
    print_error(app.help());
    return kBadInput;
  }
  const Words trailing(dashes == words.end() ? dashes : dashes + 1, words.end());
  return actions.at(app.get_subcommands().front())(trailing);
}

int fail(const std::string& message, ExitStatus status) {
  print_error("poolcheck: " + printable_lines(message) + "\n");
  return status;
}

int run_command_line(const Words& words) {
  catch_interrupts();
  try {
    return dispatch(words);
  } catch (const BuildError& error) {
    print_error(printable_lines(error.diagnostics) + "\n");
    return fail(std::string("error: ") + error.what(), kBadInput);
  } catch (const stress::InputError& error) {
    return fail(std::string("error: ") + error.what(), kBadInput);
  } catch (const std::filesystem::filesystem_error& error) {
    return fail("error: " + error.path1().string() + ": " + error.code().message(), kBadInput);
  } catch (const Interrupted&) {
    return fail("interrupted before the search began", kInconclusive);
  } catch (const std::exception& error) {
    // A fault of our own neither passes nor blames the code under test.
    return fail(std::string("internal error: ") + error.what(), kInconclusive);
  }
}

}  // namespace
}  // namespace poolcheck::cli

int main(int argc, char** argv) {
  return poolcheck::cli::run_command_line({argv + 1, argv + argc});
}
