#include "builder/recipe.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

Recipe converted(Recipe recipe, std::string (*convert)(const std::string&)) {
  recipe.directory = convert(recipe.directory);
  for (std::string* text :
       {&recipe.compiler, &recipe.builtin, &recipe.adapter_text, &recipe.executable}) {
    *text = convert(*text);
  }
  for (Words* words : {&recipe.sources, &recipe.flags}) {
    std::transform(words->begin(), words->end(), words->begin(), convert);
  }
  return recipe;
}

}  // namespace

std::string to_json(const Recipe& given) {
  const Recipe recipe = converted(given, stress::to_stored_text);
  const nlohmann::json json = {
      {"directory", recipe.directory.string()},
      {"compiler", recipe.compiler},
      {"builtin", recipe.builtin},
      {"adapter_text", recipe.adapter_text},
      {"sources", recipe.sources},
      {"flags", recipe.flags},
      {"executable", recipe.executable},
  };
  return json.dump();
}

Recipe parse_recipe(const std::string& json, const std::filesystem::path& file) {
  try {
    const nlohmann::json fields = nlohmann::json::parse(json);
    Recipe recipe{fields.value("directory", ""),    fields.value("compiler", ""),
                  fields.value("builtin", ""),      fields.value("adapter_text", ""),
                  fields.value("sources", Words{}), fields.value("flags", Words{}),
                  fields.value("executable", "")};
    if (recipe.sources.empty() &&
        (recipe.builtin + recipe.adapter_text + recipe.executable).empty()) {
      throw stress::InputError(file.string() + " does not say what to build or run");
    }
    return converted(recipe, stress::from_stored_text);
  } catch (const nlohmann::json::exception& error) {
    throw stress::InputError(file.string() + " is damaged: in its recipe: " + error.what());
  }
}

std::string relocated(const std::string& word, const std::filesystem::path& from,
                      const std::filesystem::path& to) {
  const std::size_t slash = word.find('/');
  if (slash == std::string::npos || (slash != 0 && word.front() != '-')) return word;
  const std::filesystem::path path = std::filesystem::path(word.substr(slash)).lexically_normal();

  // The folder may lie deep in the checkout, as a build folder does. The names that `from` and `to`
  // share at their ends moved too, so try each of those parents in turn.
  std::filesystem::path old_root = (from / "").lexically_normal().parent_path();
  std::filesystem::path new_root = (to / "").lexically_normal().parent_path();
  while (old_root.has_relative_path()) {
    const std::filesystem::path inside = path.lexically_relative(old_root);
    if (!inside.empty() && *inside.begin() != "..") {
      std::error_code ignored;
      const std::filesystem::path moved = (new_root / inside).lexically_normal();
      return exists(moved, ignored) ? word.substr(0, slash) + moved.string() : word;
    }
    if (old_root.filename() != new_root.filename()) break;
    old_root = old_root.parent_path();
    new_root = new_root.parent_path();
  }
  return word;
}

std::optional<Recipe> relocated(Recipe recipe, const std::filesystem::path& directory) {
  const auto move = [&](std::string& word) { word = relocated(word, recipe.directory, directory); };
  std::for_each(recipe.sources.begin(), recipe.sources.end(), move);
  std::for_each(recipe.flags.begin(), recipe.flags.end(), move);
  move(recipe.executable);
  recipe.directory = directory;

  const Words needed = recipe.sources + Words{recipe.executable};
  const auto is_there = [&](const std::string& file) {
    std::error_code ignored;
    return exists(directory / file, ignored);
  };
  if (!std::all_of(needed.begin(), needed.end(), is_there)) return std::nullopt;
  return recipe;
}

}  // namespace poolcheck::cli
