// Writes the adapter for a pool that comes as a bare header. docs/inference.md has the rules.
#pragma once

#include <string>

#include "builder/recipe.hpp"

namespace poolcheck::cli {

struct Inference {
  Recipe recipe;               // Builds the adapter, which is known to compile, and the sources.
  std::string commented_text;  // The same adapter, for a person to edit.
  std::string summary;
  Words doubts;               // Whole sentences.
  std::string open_question;  // If not empty, why a pass would be inconclusive.
};

bool starts_with_header(const Recipe& recipe);

// The recipe's first source is the header. `class_name` may be empty.
// Throws InputError, BuildError or Interrupted.
Inference infer_adapter(Recipe recipe, const std::string& class_name);

}  // namespace poolcheck::cli
