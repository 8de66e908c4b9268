#include <memory>

#include "commands/command.hpp"
#include "commands/subject.hpp"

namespace poolcheck::cli {

Action define_check(CLI::App& app) {
  const auto command = std::make_shared<SearchCommand>();
  app.add_option("FILES", command->recipe.sources,
                 "The adapter or the pool's header, then its sources")
      ->type_name("");
  add_class_option(app, command->class_name);
  app.add_option("--builtin", command->recipe.builtin, "Check a pool whose adapter is included")
      ->type_name("NAME");
  app.add_option("--exe", command->recipe.executable,
                 "Check a test program's POOLCHECK_INVARIANT_TESTS; its arguments go after --")
      ->type_name("BINARY");
  command->add_options(app);
  app.footer("Compiler and linker flags go after --. CXX names the compiler.");

  return [command](const Words& flags) {
    Recipe& recipe = command->recipe;
    if (!recipe.executable.empty()) {
      if (!recipe.sources.empty() || !recipe.builtin.empty())
        throw stress::InputError("--exe goes with no other pool");
      command->arguments = flags;
      return command->execute(stress::SubjectKind::pool, recipe.executable);
    }
    recipe.flags = flags;
    if (recipe.sources.empty() == recipe.builtin.empty()) {
      throw stress::InputError("check needs either an adapter file, a header or --builtin NAME");
    }
    const std::string name = recipe.builtin.empty() ? recipe.sources.front() : recipe.builtin;
    return command->execute(stress::SubjectKind::pool, name);
  };
}

}  // namespace poolcheck::cli
