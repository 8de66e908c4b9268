#include "commands/subject.hpp"

#include <cstring>
#include <memory>

#include "builder/builder.hpp"
#include "builder/inherited_flags.hpp"
#include "builder/interrupt.hpp"
#include "commands/baseline.hpp"
#include "commands/terminal.hpp"
#include "infer/infer.hpp"

namespace poolcheck::cli {
namespace {

using WorkerSource = decltype(stress::Subject::worker);

// The user's build linked it for the controlled engine.
WorkerSource prebuilt_worker(const Recipe& recipe) {
  const std::filesystem::path program = (recipe.directory / recipe.executable).lexically_normal();
  if (access(program.c_str(), X_OK) != 0 || !is_regular_file(program)) {
    throw stress::InputError("cannot run " + recipe.executable + ": " +
                             (exists(program) ? "it is not a program" : strerror(ENOENT)));
  }
  return [program](stress::Engine engine) {
    return engine == stress::Engine::controlled ? std::optional(program) : std::nullopt;
  };
}

WorkerSource workers_built_on_demand(stress::SubjectKind kind, const std::string& name,
                                     const Recipe& recipe) {
  return [kind, name, builder = std::make_shared<Builder>(recipe), has_linked = false](
             stress::Engine engine) mutable -> std::optional<std::filesystem::path> {
    show_status("building " + name + " for the " + std::string(stress::name(engine)) + " engine");
    // Once an engine has run, nothing that befalls the next one may lose its findings.
    try {
      std::filesystem::path program = builder->worker(engine, kind);
      has_linked = true;
      show_status("");
      return program;
    } catch (const Interrupted&) {
      if (!has_linked) throw;
    } catch (const BuildError& error) {
      if (!has_linked) throw;
      print_error(printable_lines(error.diagnostics) +
                  "\npoolcheck: the code does not link for the " +
                  std::string(stress::name(engine)) + " engine\n");
    }
    return std::nullopt;
  };
}

}  // namespace

stress::Subject make_subject(stress::SubjectKind kind, const std::string& name,
                             const Recipe& recipe, const Words& arguments) {
  stress::Subject subject;
  subject.kind = kind;
  subject.name = name;
  subject.worker = recipe.executable.empty() ? workers_built_on_demand(kind, name, recipe)
                                             : prebuilt_worker(recipe);
  subject.arguments = arguments;
  subject.directory = recipe.directory;
  subject.recipe = to_json(recipe);
  return subject;
}

void add_class_option(CLI::App& app, std::string& class_name) {
  app.add_option("--class", class_name, "Which class in the header is the pool")->type_name("NAME");
}

stress::Report search_recipe(stress::SubjectKind kind, const std::string& name,
                             const Recipe& recipe, const std::string& class_name,
                             const Words& arguments, const stress::Options& options,
                             const stress::Observer& observer,
                             const std::function<void(const std::string&)>& show) {
  if (kind != stress::SubjectKind::pool || !starts_with_header(recipe)) {
    if (!class_name.empty()) throw stress::InputError("--class needs a header as the first file");
    return stress::search(make_subject(kind, name, recipe, arguments), options, observer);
  }
  show_status("inferring an adapter from " + name);
  const Inference inference = infer_adapter(recipe, class_name);
  const std::string advice = "`poolcheck init " + shell_word(name) +
                             (class_name.empty() ? "" : " --class " + shell_word(class_name)) +
                             "` prints the inferred adapter, to edit.";
  show(inference.summary + advice + "\n\n");
  stress::Report report =
      stress::search(make_subject(kind, name, inference.recipe), options, observer);
  if (!inference.doubts.empty()) report.notes.push_back(join(inference.doubts, " ") + " " + advice);
  if (report.verdict == stress::Verdict::held && !inference.open_question.empty()) {
    report.verdict = stress::Verdict::inconclusive;
    report.reason = inference.open_question;
  }
  return report;
}

void SearchCommand::add_options(CLI::App& app) {
  app.add_option("--flags-from", flag_files, "A build system's compiler flags, one a line")
      ->type_name("FILE")
      ->allow_extra_args(false);
  options.add_options(app);
  outputs.add_options(app);
}

int SearchCommand::execute(stress::SubjectKind kind, const std::string& name) {
  const stress::Options resolved = options.resolve();
  check_output_folder(resolved.out);
  outputs.check_paths(recipe.sources + flag_files + Words{recipe.executable},
                      options.baseline_files());
  if (!flag_files.empty() && !recipe.executable.empty()) {
    throw stress::InputError("--flags-from needs code to compile, and --exe is built already");
  }
  Words inherited;
  for (const std::string& file : flag_files)
    inherited = inherited + read_inherited_flags(file, kind);
  recipe.flags = inherited + recipe.flags;
  const stress::Report report =
      search_recipe(kind, name, recipe, class_name, arguments, resolved, outputs.observer(), print);
  outputs.deliver(report, can_retire_entries(resolved));
  return exit_status(report.verdict);
}

}  // namespace poolcheck::cli
