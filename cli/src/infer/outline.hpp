// The classes and functions that a header declares, with the names that the compiler cannot be
// asked for. This is no C++ parser: it only proposes, and the compiler has the last word.
#pragma once

#include <string>
#include <vector>

#include "infer/tokens.hpp"

namespace poolcheck::cli {

struct Place {
  std::string file;
  int line = 0;
};

// A parameter or a data member.
struct Variable {
  std::string type;  // With a function pointer's name left in.
  std::string name;  // May be empty.
  bool has_default = false;
};

struct Function {
  std::string name;  // A destructor's starts with "~".
  std::string result;
  std::vector<Variable> parameters;
  bool is_public = true;
  bool is_const = false;
  bool is_pure = false;
  Place place;
};

struct Class {
  std::string name;
  std::string scope;  // "a::b::", or empty.
  std::vector<Variable> template_parameters;
  bool is_template = false;
  std::vector<std::string> bases;  // The public ones, with no scope or template arguments.
  std::vector<Function> functions;
  std::vector<Variable> public_fields;
  std::vector<Variable> other_fields;
  Place place;
};

struct Alias {
  std::string name;
  std::string scope;
  std::string target;  // With no scope or template arguments.
};

struct Outline {
  std::vector<Class> classes;  // Those that code outside can name.
  std::vector<Alias> aliases;
  std::vector<Function> functions;  // In the global namespace.

  // By its name without a scope, or an alias's. The one nearest to `scope` wins. Null if unknown.
  const Class* find(const std::string& name, const std::string& scope = "") const;
};

Outline outline_of(Tokens tokens);

// "const a::B<int>&" gives "B".
std::string bare_name(const std::string& type);

}  // namespace poolcheck::cli
