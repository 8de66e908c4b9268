// Turns a recipe into worker programs: compiles once, then links once for each engine.
#pragma once

#include <filesystem>
#include <string>

#include "builder/build_cache.hpp"
#include "builder/flags.hpp"
#include "builder/recipe.hpp"
#include "poolcheck/stress/supervisor.hpp"

namespace poolcheck::cli {

// The user's code does not compile or link.
class BuildError : public stress::InputError {
 public:
  BuildError(const std::string& message, std::string tool_output)
      : stress::InputError(message), diagnostics(std::move(tool_output)) {}
  std::string diagnostics;
};

// Throws InputError unless it is a readable file that is named like code.
void require_source(const std::filesystem::path& directory, const std::string& name);

// What it returns stays in the cache for as long as the builder lives.
// Every member throws BuildError, InputError or Interrupted.
class Builder {
 public:
  // Code that is only timed is optimised further, and not instrumented. A probe is neither.
  enum class Purpose : std::uint8_t { checking, timing, probe };

  explicit Builder(const Recipe& recipe, Purpose purpose = Purpose::checking);

  // Compiles, on every core, the sources that have changed. Later calls do nothing.
  const Words& objects();

  // The first source, as the preprocessor leaves it.
  std::string preprocessed();

  // Links objects() with `flags`, which come before the user's.
  std::filesystem::path link(const Words& flags);

  std::filesystem::path worker(stress::Engine engine, stress::SubjectKind kind);

 private:
  Words compile_command(const std::string& source) const;
  std::filesystem::path compile(const std::string& source, const Words& last_flags = {});
  void run_compiler(const Words& command, const std::string& failure) const;
  Words absolute_paths(const Words& files) const;

  const Purpose purpose_;
  const std::filesystem::path directory_;
  const Words compiler_;
  Words identity_;  // What, besides its command and its inputs, decides the result of a step.
  bool is_clang_ = false;
  std::string advice_;
  SortedFlags flags_;
  BuildCache cache_;
  Words objects_;
};

}  // namespace poolcheck::cli
