#include "builder/builder.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <set>

#include "builder/builtins.hpp"
#include "builder/installation.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/pool/cpu_count.hpp"

namespace poolcheck::cli {
namespace {

// For the failures that come from how poolcheck was called, rather than from the code.
std::string advice_for(const std::string& diagnostics) {
  constexpr const char* kIncludes = "Give include folders after --, as in: -- -Iinclude";
  constexpr std::pair<const char*, const char*> kAdvice[] = {
      {"reference to `main'", "`run` needs a program with a main(); for a pool, use `check`"},
      {"undefined reference", "List every source file, and give libraries after --, as in: -- -lz"},
      {"cannot find -l", "Give library folders after --, as in: -- -Lbuild -lpool"},
      {": No such file or directory\n", kIncludes},
      {"' file not found", kIncludes},
  };
  for (const auto& [symptom, advice] : kAdvice) {
    if (diagnostics.find(symptom) != std::string::npos) return advice;
  }
  return "";
}

Words compiler_words(const std::string& chosen) {
  Words words = find_program(chosen) ? Words{chosen} : split_words(chosen);
  if (words.empty()) words = {"c++"};
  const auto program = find_program(words.front());
  if (!program) {
    throw stress::InputError("cannot find the compiler '" + words.front() +
                             "'; install g++ or clang, or name one in CXX");
  }
  words.front() = *program;
  return words;
}

}  // namespace

void require_source(const std::filesystem::path& directory, const std::string& name) {
  const std::filesystem::path file = directory / name;
  if (access(file.c_str(), R_OK) != 0) {
    throw stress::InputError("cannot read " + name + ": " + strerror(errno));
  }
  if (!is_regular_file(file)) {
    throw stress::InputError(name + (is_directory(file) ? " is a folder" : " is not a plain file"));
  }
  if (file_kind(file) == FileKind::unknown) {
    throw stress::InputError(name + " is not named like a C or C++ source, object or library");
  }
}

Builder::Builder(const Recipe& recipe, Purpose purpose)
    : purpose_(purpose),
      directory_(recipe.directory),
      compiler_(compiler_words(recipe.compiler)),
      cache_(default_cache_folder()) {
  Words sources = recipe.sources;
  Words flags = recipe.flags;
  if (!recipe.builtin.empty()) {
    const Builtin builtin = load_builtin(recipe.builtin);
    sources = builtin.sources + sources;
    flags = flags + builtin.flags;
    advice_ = builtin.advice;
  }
  if (!recipe.adapter_text.empty()) {
    sources.insert(sources.begin(), cache_.store(recipe.adapter_text, stress::kGeneratedSuffix));
    flags = Words{"-iquote", directory_} + flags;
  }
  Words linker_inputs;
  Words to_compile;
  std::set<std::filesystem::path> seen;
  for (const std::string& source : sources + sort_flags(flags, directory_).sources) {
    require_source(directory_, source);
    Words& list = file_kind(source) == FileKind::linker_input ? linker_inputs : to_compile;
    // The compiler would take a name that starts with - or @ for something else.
    const std::string name = source.find_first_of("-@") == 0 ? "./" + source : source;
    if (seen.insert(canonical(directory_ / source)).second) list.push_back(name);
  }
  flags_ = sort_flags(linker_inputs + flags, directory_);
  flags_.sources = to_compile;

  const std::string version = run_tool(compiler_ + Words{"--version"}).output;
  is_clang_ = version.find("clang") != std::string::npos;
  identity_ = {version, directory_};
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    identity_.push_back(environment_variable(variable));
  }
  // The compiler reads more flags from such a file, but does not list it as an input.
  for (const std::string& flag : flags) {
    if (flag.starts_with('@')) identity_.push_back(stress::read_file(directory_ / flag.substr(1)));
  }
}

const Words& Builder::objects() {
  if (!objects_.empty()) return objects_;
  const Words& sources = flags_.sources;
  Words objects(sources.size());
  std::atomic<std::size_t> next{0};
  const auto compile_some = [&] {
    for (std::size_t index = next++; index < sources.size(); index = next++) {
      objects[index] = compile(sources[index]);
    }
  };
  std::vector<std::future<void>> compilers(std::min<std::size_t>(sources.size(), available_cpus()));
  for (auto& compiler : compilers) compiler = std::async(std::launch::async, compile_some);
  for (auto& compiler : compilers) compiler.get();
  objects_ = std::move(objects);
  return objects_;
}

// The user's flags override the first group, but not the second, which the engines rely on.
Words Builder::compile_command(const std::string& source) const {
  const bool is_c = file_kind(source) == FileKind::c_source;
  const bool timing = purpose_ == Purpose::timing;
  const Words defaults = {timing ? "-O2" : "-O1", "-pthread", "-pipe", "-fno-plt",
                          "-I" + installation().headers.string()};
  // C needs -fexceptions because pthread_exit unwinds.
  const Words language = is_c ? flags_.for_c + Words{"-fexceptions", "-x", "c"}
                              : Words{"-std=gnu++20"} + flags_.for_cxx + Words{"-x", "c++"};
  // Fortified copies and link-time optimisation would both bypass the instrumentation.
  Words required = {"-fsanitize=thread", "-g", "-U_FORTIFY_SOURCE", "-fno-lto", "-w"};
  if (timing) required = {"-fno-lto", "-w"};
  if (purpose_ == Purpose::probe) required = {"-O0", "-g0", "-fno-lto", "-w"};
  required = required +
             (is_clang_ ? Words{"-gdwarf-aranges", "-ferror-limit=3"} : Words{"-fmax-errors=3"});
  return compiler_ + defaults + language + required + Words{"-c", source};
}

std::string Builder::preprocessed() {
  return stress::read_file(compile(flags_.sources.front(), {"-E"}));
}

std::filesystem::path Builder::compile(const std::string& source, const Words& last_flags) {
  const Words command = compile_command(source) + last_flags;
  BuildStep step{identity_ + command, flags_.include_folders, {}};
  step.search_folders.push_back((directory_ / source).parent_path());
  step.make = [&](const std::filesystem::path& object, const std::filesystem::path& rule) {
    run_compiler(command + Words{"-MD", "-MT", "object", "-MF", rule, "-o", object},
                 nearby_path(directory_ / source) + " does not compile");
    return absolute_paths(parse_compiler_dependencies(stress::read_file(rule)));
  };
  return cache_.obtain(step);
}

std::filesystem::path Builder::link(const Words& flags) {
  Words command = compiler_ + objects() + flags + flags_.for_linker + Words{"-pthread"};
  for (const std::filesystem::path& folder : flags_.library_folders) {
    command = command + Words{"-Xlinker", "-rpath", "-Xlinker", folder};
  }
  BuildStep step{identity_ + command, flags_.library_folders, {}};
  step.make = [&](const std::filesystem::path& program, const std::filesystem::path& rules) {
    run_compiler(command + Words{"-Xlinker", "--dependency-file=" + rules.string(), "-o", program},
                 "the code does not link");
    return absolute_paths(parse_linker_dependencies(stress::read_file(rules)));
  };
  return cache_.obtain(step);
}

std::filesystem::path Builder::worker(stress::Engine engine, stress::SubjectKind kind) {
  return link(stress::link_flags(engine, kind, installation().libraries));
}

void Builder::run_compiler(const Words& command, const std::string& failure) const {
  ToolResult result = run_tool(command, directory_);
  if (result.succeeded) return;
  const std::string advice = advice_.empty() ? advice_for(result.output) : advice_;
  throw BuildError(advice.empty() ? failure : failure + "\n" + advice, std::move(result.output));
}

Words Builder::absolute_paths(const Words& files) const {
  std::set<std::string> paths;
  for (const std::string& file : files) paths.insert(directory_ / file);
  return {paths.begin(), paths.end()};
}

}  // namespace poolcheck::cli
