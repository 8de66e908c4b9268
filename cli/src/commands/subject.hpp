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

// --class, which picks the pool out of a header.
void add_class_option(CLI::App& app, std::string& class_name);

// Builds the recipe and searches it. If it starts with a pool's header, the adapter is inferred
// first, and `show` gets what was inferred.
stress::Report search_recipe(stress::SubjectKind kind, const std::string& name,
                             const Recipe& recipe, const std::string& class_name,
                             const Words& arguments, const stress::Options& options,
                             const stress::Observer& observer,
                             const std::function<void(const std::string&)>& show);

// What `check` and `run` have in common.
struct SearchCommand {
  void add_options(CLI::App& app);
  // Builds the recipe, searches, reports, and returns the exit status.
  int execute(stress::SubjectKind kind, const std::string& name);

  Recipe recipe;
  std::string class_name;
  Words arguments;
  SearchOptions options;
  Outputs outputs;
  Words flag_files;
};

}  // namespace poolcheck::cli
