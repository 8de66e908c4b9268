#include <memory>

#include "commands/command.hpp"
#include "commands/subject.hpp"

namespace poolcheck::cli {

Action define_run(CLI::App& app) {
  const auto command = std::make_shared<SearchCommand>();
  app.add_option("FILES", command->recipe.sources, "The program's C and C++ sources")
      ->type_name("");
  app.add_option("--exe", command->recipe.executable,
                 "Run a program that CMake built with poolcheck_instrument()")
      ->type_name("BINARY");
  app.add_option("--arg", command->arguments, "An argument for main(), as in --arg=--verbose")
      ->type_name("WORD")
      ->allow_extra_args(false);
  command->add_options(app);
  app.footer(
      "Compiler and linker flags go after --; with --exe, the program's arguments do.\n"
      "CXX names the compiler.");

  return [command](const Words& trailing) {
    Recipe& recipe = command->recipe;
    if (recipe.sources.empty() == recipe.executable.empty()) {
      throw stress::InputError("run needs either source files or --exe BINARY");
    }
    const bool is_prebuilt = recipe.sources.empty();
    Words& destination = is_prebuilt ? command->arguments : recipe.flags;
    destination = destination + trailing;
    return command->execute(stress::SubjectKind::program,
                            is_prebuilt ? recipe.executable : recipe.sources.front());
  };
}

}  // namespace poolcheck::cli
