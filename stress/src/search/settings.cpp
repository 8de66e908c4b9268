#include "search/settings.hpp"

#include <fmt/format.h>

#include <set>

#include "files/document.hpp"

namespace poolcheck::stress {
namespace {

std::string as_set(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(std::set(names.begin(), names.end()), ","));
}

// Machines check the code out in different places, so the working folder is written as ".".
std::string as_command_line(const std::vector<std::string>& words, const std::string& folder) {
  std::string line = fmt::format("{}", fmt::join(words, " "));
  if (folder.size() <= 1) return line;
  for (std::size_t at = 0; (at = line.find(folder, at)) != std::string::npos; ++at)
    line.replace(at, folder.size(), ".");
  return line;
}

}  // namespace

std::vector<Setting> settings_of(const Subject& subject, const Options& options) {
  const Json recipe = parse_json(subject.recipe);
  const auto from_recipe = [&](const char* key) {
    std::vector<std::string> words = recipe.value(key, std::vector<std::string>());
    for (std::string& word : words) word = from_stored_text(word);
    return as_command_line(words, subject.directory);
  };
  return {
      {"poolcheck's version", POOLCHECK_VERSION},  // Another one searches in another order.
      {"--schedules", options.schedules ? std::to_string(*options.schedules) : ""},
      {"--engine", std::string(options.engine ? name(*options.engine) : "all")},
      {"--faults", options.faults ? as_set(*options.faults) : "default"},
      {"--strategy", options.strategy},
      {"--only", as_set(options.only)},
      {"--skip", as_set(options.skip)},
      {"memory checks", options.memory_checks ? "on" : "off"},
      {"weak memory", options.weak_memory ? "on" : "off"},
      {"variants", as_set(options.variants)},
      {"scenarios", as_set(options.scenarios)},
      {"baseline", as_set(options.baseline)},
      {"sources", from_recipe("sources")},
      {"compiler flags", from_recipe("flags")},
      {"program arguments", as_command_line(subject.arguments, subject.directory)},
  };
}

}  // namespace poolcheck::stress
