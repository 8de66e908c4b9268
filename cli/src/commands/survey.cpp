#include <algorithm>
#include <memory>
#include <set>

#include "builder/builder.hpp"
#include "builder/builtins.hpp"
#include "builder/interrupt.hpp"
#include "commands/subject.hpp"
#include "commands/terminal.hpp"
#include "formats/matrix.hpp"

namespace poolcheck::cli {
namespace {

struct SurveyCommand {
  Words files;
  Words builtins;
  SearchOptions options;
  std::map<std::string, std::string> outputs;  // By option.
};

// Each pool's replay files get a folder, since two pools' findings may have one id.
std::string unused_folder(const std::string& name, std::set<std::string>& used) {
  const std::string stem = std::filesystem::path(name).stem();
  std::string folder = stem;
  for (int copy = 2; !used.insert(folder).second; ++copy)
    folder = stem + "-" + std::to_string(copy);
  return folder;
}

std::vector<Recipe> surveyed_recipes(const SurveyCommand& command, const Words& flags) {
  std::vector<Recipe> recipes;
  Recipe blank;
  blank.flags = flags;
  const Words known = builtin_names();
  for (const std::string& name :
       command.files.empty() && command.builtins.empty() ? known : command.builtins) {
    if (std::count(known.begin(), known.end(), name) == 0)
      load_builtin(name);  // Names the choices.
    recipes.emplace_back(blank).builtin = name;
  }
  for (const std::string& file : command.files) {
    require_source(blank.directory, file);
    recipes.emplace_back(blank).sources = {file};
  }
  return recipes;
}

// A pool that does not build costs the others nothing.
SurveyedPool survey_one(const Recipe& recipe, stress::Options options,
                        std::set<std::string>& folders) {
  SurveyedPool pool{recipe.builtin.empty() ? recipe.sources.front() : recipe.builtin, {}, {}};
  const std::string folder = unused_folder(pool.name, folders);
  options.out /= folder;
  if (options.corpus) *options.corpus /= folder;
  try {
    pool.report = search_recipe(stress::SubjectKind::pool, pool.name, recipe, "", {}, options,
                                {show_progress, {}, &interrupt_flag()}, [](const std::string&) {});
  } catch (const Interrupted&) {
    pool.failure = "interrupted";
  } catch (const stress::InputError& error) {
    pool.failure = join(split_lines(error.what()), "; ");
  }
  print_error(printable(pool.name) + ": " +
              std::string(pool.report ? name(pool.report->verdict) : "not checked") + "\n");
  return pool;
}

int execute_survey(const SurveyCommand& command, const Words& flags) {
  const stress::Options options = command.options.resolve();
  check_output_folder(options.out);
  check_output_paths(command.files + command.options.baseline_files(), command.outputs);
  std::vector<SurveyedPool> pools;
  std::set<std::string> folders;
  for (const Recipe& recipe : surveyed_recipes(command, flags))
    pools.push_back(survey_one(recipe, options, folders));

  print(matrix_text(pools));
  for (const auto& [option, file] : command.outputs) {
    stress::write_atomically(file, option == "--json" ? matrix_json(pools) : matrix_text(pools));
  }
  std::set<int> statuses;
  for (const SurveyedPool& pool : pools) {
    statuses.insert(pool.report        ? exit_status(pool.report->verdict)
                    : interrupt_flag() ? kInconclusive
                                       : kBadInput);
  }
  statuses.erase(kHeld);
  return statuses.empty() ? kHeld : *statuses.begin();
}

}  // namespace

Action define_survey(CLI::App& app) {
  const auto command = std::make_shared<SurveyCommand>();
  app.add_option("FILES", command->files,
                 "Adapters and headers, one a pool (default: every built-in pool)")
      ->type_name("");
  app.add_option("--builtin", command->builtins, "Built-in pools to check")
      ->type_name("LIST")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->options.add_options(app);
  app.option_defaults()->group("Reports");
  add_value(app, "--json", "FILE", "Write every pool's report as JSON",
            [&outputs = command->outputs](const std::string& file) { outputs["--json"] = file; });
  add_value(
      app, "--markdown", "FILE", "Write the matrix",
      [&outputs = command->outputs](const std::string& file) { outputs["--markdown"] = file; });
  app.footer("The budget is for each pool. Compiler and linker flags go after --.");
  return [command](const Words& flags) { return execute_survey(*command, flags); };
}

}  // namespace poolcheck::cli
