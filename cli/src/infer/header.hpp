// A pool's header, read: what it declares, and what its comments and words give away.
#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "builder/recipe.hpp"
#include "infer/outline.hpp"

namespace poolcheck::cli {

struct Header {
  std::string name;  // As the user gave it.
  std::filesystem::path file;
  Outline outline;
  std::set<std::string> words;  // Every identifier in it and in the project's headers that it uses.
  bool detaches_threads = false;
};

// The directive that includes the header from a generated source.
std::string include_line(const std::string& name);

// Preprocesses `name` with the recipe's flags. If it needs its own folder, or one above that, on
// the include path, adds that to them. Throws InputError or BuildError.
Header read_header(const std::string& name, Recipe& recipe);

// The comment that ends just above a declaration or follows it on its line, in lower case.
std::string comment_at(const Place& place);

// The comments before the first declaration of the file, in lower case.
std::string opening_comment(const std::filesystem::path& file);

}  // namespace poolcheck::cli
