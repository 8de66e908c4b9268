// From a recipe to what the supervisor searches.
#pragma once

#include <string>

#include "builder/recipe.hpp"
#include "commands/outputs.hpp"
#include "commands/search_options.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// Checks that the recipe's files exist. Each worker is built when the supervisor asks for it.
stress::Subject make_subject(stress::SubjectKind kind, const std::string& name,
                             const Recipe& recipe, const Words& arguments = {});

// What `check` and `run` have in common.
struct SearchCommand {
  void add_options(CLI::App& app);
  // Builds the recipe, searches, reports, and returns the exit status.
  int execute(stress::SubjectKind kind, const std::string& name);

  Recipe recipe;
  Words arguments;
  SearchOptions options;
  Outputs outputs;
};

}  // namespace poolcheck::cli
