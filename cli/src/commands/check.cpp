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

  return [command](const Words& trailing) {
    Recipe& recipe = command->recipe;
    Words names = {recipe.sources.empty() ? "" : recipe.sources.front(), recipe.builtin,
                   recipe.executable};
    std::erase(names, "");
    if (names.size() != 1) {
      throw stress::InputError("check needs one pool: a header, an adapter, --builtin or --exe");
    }
    (recipe.executable.empty() ? recipe.flags : command->arguments) = trailing;
    return command->execute(stress::SubjectKind::pool, names.front());
  };
}

}  // namespace poolcheck::cli
