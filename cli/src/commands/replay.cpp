#include <memory>

#include "commands/command.hpp"
#include "commands/subject.hpp"

namespace poolcheck::cli {
namespace {

struct ReplayCommand {
  std::string file;
  std::string directory;
  bool under_gdb = false;
  std::optional<std::uint32_t> step;
  SearchOptions options;
  Outputs outputs;
};

// The file may have moved with its checkout, or alone, as an artifact of a CI job does.
Recipe find_code(const Recipe& recorded, const stress::ReplayHeader& header,
                 const std::string& chosen_directory) {
  const std::vector<std::filesystem::path> candidates =
      chosen_directory.empty()
          ? std::vector{header.directory, std::filesystem::current_path(), recorded.directory}
          : std::vector<std::filesystem::path>{chosen_directory};
  for (const std::filesystem::path& directory : candidates) {
    std::error_code ignored;
    if (!is_directory(directory, ignored)) continue;
    if (const auto recipe = relocated(recorded, canonical(directory))) return *recipe;
  }
  const std::string wanted = join(recorded.sources, ", ") + recorded.executable;
  throw stress::InputError("cannot find " + (wanted.empty() ? "its folder" : wanted) + " from " +
                           candidates.front().string() + "\nThe failure was found in " +
                           recorded.directory.string() +
                           "; give that folder's counterpart with --directory");
}

// Another compiler may emit other operations, so the recorded one is the first choice.
std::string choose_compiler(const std::string& recorded) {
  std::string chosen = environment_variable("CXX");
  const Words words = split_words(recorded);
  return chosen.empty() && !words.empty() && find_program(words.front()) ? recorded : chosen;
}

stress::Subject subject_of(const ReplayCommand& command) {
  stress::ReplayHeader header = stress::read_replay_header(command.file);
  const Recipe recorded = parse_recipe(header.recipe, command.file);
  Recipe recipe = find_code(recorded, header, command.directory);
  recipe.compiler = choose_compiler(recorded.compiler);
  for (std::string& argument : header.arguments) {
    argument = relocated(argument, recorded.directory, recipe.directory);
  }
  return make_subject(header.kind, header.name, recipe, header.arguments);
}

}  // namespace

Action define_replay(CLI::App& app) {
  const auto command = std::make_shared<ReplayCommand>();
  app.add_option("FILE", command->file, "A replay file that check or run saved")
      ->type_name("")
      ->required();
  CLI::Option* gdb = app.add_flag("--gdb", command->under_gdb, "Stop in gdb at the failure");
  add_value(app, "--step", "N", "Stop before this step instead",
            [command](const std::string& text) {
              command->step = whole_number<std::uint32_t>("--step", text, 1);
            })
      ->needs(gdb);
  app.add_option("--directory", command->directory,
                 "The folder that poolcheck ran in, if it has moved")
      ->type_name("DIR");
  command->options.add_budget_options(app);
  command->outputs.add_options(app);
  app.footer(
      "The budget applies only if the code has changed. Arguments for gdb go after --.\n"
      "Exits 1 if the failure recurs, 0 if the code now passes, 3 if it cannot tell.");

  return [command](const Words& gdb_arguments) -> int {
    if (!command->under_gdb && !gdb_arguments.empty()) {
      throw stress::InputError("what follows -- is for gdb, so it needs --gdb");
    }
    command->outputs.check_paths({command->file});
    const stress::Options options = command->options.resolve();
    if (!command->under_gdb) check_output_folder(options.out);
    const stress::Subject subject = subject_of(*command);
    if (command->under_gdb) {
      return stress::debug(command->file, subject, command->step, gdb_arguments);
    }
    const stress::Report report =
        stress::replay(command->file, subject, options, command->outputs.observer());
    command->outputs.deliver(report);
    return exit_status(report.verdict);
  };
}

}  // namespace poolcheck::cli
