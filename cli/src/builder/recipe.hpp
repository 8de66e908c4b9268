// How to get the code under test: what the user gave on the command line. Replay files hold one.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "builder/tool.hpp"

namespace poolcheck::cli {

// Paths are as the user typed them, so relative ones start at `directory`.
struct Recipe {
  std::filesystem::path directory = std::filesystem::current_path();
  std::string compiler = environment_variable("CXX");  // Empty: c++.
  std::string builtin;
  std::string adapter_text;  // A generated source, compiled as if it were in `directory`.
  Words sources;             // Objects and libraries too.
  Words flags;
  std::string executable;  // Already built and linked; nothing else is then set.
};

std::string to_json(const Recipe& given);

// Throws InputError, naming `file`, if the text is not a recipe.
Recipe parse_recipe(const std::string& json, const std::filesystem::path& file);

// The same path in a checkout that has moved, taking `from` to `to`, if it exists there.
// `word` may have the path after an option, as in -I/a/b. Otherwise `word` comes back as it was.
std::string relocated(const std::string& word, const std::filesystem::path& from,
                      const std::filesystem::path& to);

// The recipe as it would have been typed in `directory`; nothing if its files are not there.
std::optional<Recipe> relocated(Recipe recipe, const std::filesystem::path& directory);

}  // namespace poolcheck::cli
