#include "builder/builtins.hpp"

#include <algorithm>

#include "builder/installation.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/stress/files.hpp"

namespace poolcheck::cli {
namespace {

std::filesystem::path adapters_folder() { return installation().data / "adapters"; }

Words sources_in(const std::filesystem::path& folder) {
  Words sources;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
    if (path.extension() == ".cpp") sources.push_back(path);
  }
  std::sort(sources.begin(), sources.end());
  return sources;
}

Words directive(const std::string& adapter, const std::string& name) {
  const std::string prefix = "// poolcheck-" + name + ":";
  Words values;
  for (const std::string& line : split_lines(adapter)) {
    if (line.starts_with(prefix)) values = values + split_words(line.substr(prefix.size()));
  }
  return values;
}

}  // namespace

Words builtin_names() {
  Words names = sources_in(adapters_folder());
  for (std::string& name : names) name = std::filesystem::path(name).stem();
  return names;
}

std::string builtin_summary(const std::string& name) {
  const std::string adapter = stress::read_file(adapters_folder() / (name + ".cpp"));
  const std::string packages = join(directive(adapter, "package"), ", ");
  const std::size_t start = adapter.find_first_not_of("/ ");
  return adapter.substr(start, adapter.find('\n') - start) +
         (packages.empty() ? "" : " Needs " + packages + ".");
}

Builtin load_builtin(const std::string& name) {
  const Words names = builtin_names();
  if (std::find(names.begin(), names.end(), name) == names.end()) {
    throw stress::InputError("there is no built-in pool '" + name + "'; choose from " +
                             join(names, ", "));
  }
  // In the build tree this follows a link into the checkout, whose paths reports then show.
  const std::filesystem::path file = canonical(adapters_folder() / (name + ".cpp"));
  const std::string adapter = stress::read_file(file);

  Builtin builtin{{file}, directive(adapter, "flags"), ""};
  if (const Words packages = directive(adapter, "package"); !packages.empty()) {
    builtin.advice = "the built-in pool '" + name +
                     "' needs its library; on Debian or Ubuntu: " + "apt-get install " +
                     join(packages, " ");
  }
  for (const std::string& entry : directive(adapter, "sources")) {
    const std::filesystem::path path = (file.parent_path() / entry).lexically_normal();
    builtin.sources = builtin.sources + (is_directory(path) ? sources_in(path) : Words{path});
  }
  if (const Words modules = directive(adapter, "pkg-config"); !modules.empty()) {
    const ToolResult found = run_tool(Words{"pkg-config", "--cflags", "--libs"} + modules);
    if (!found.succeeded) throw stress::InputError(found.output + builtin.advice);
    builtin.flags = builtin.flags + split_words(found.output);
  }
  return builtin;
}

}  // namespace poolcheck::cli
