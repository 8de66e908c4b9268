#include <memory>
#include <sstream>

#include "bench/sweep.hpp"
#include "builder/builder.hpp"
#include "builder/installation.hpp"
#include "commands/command.hpp"
#include "commands/outputs.hpp"
#include "commands/terminal.hpp"
#include "infer/infer.hpp"

namespace poolcheck::cli {
namespace {

struct BenchCommand {
  Recipe recipe;
  Sweep sweep;
  std::map<std::string, std::string> files;  // By option.
};

void add_number_list(CLI::App& app, const std::string& option, const std::string& help,
                     std::size_t least, std::size_t most, std::set<std::size_t>& numbers) {
  add_value(app, option, "LIST", help, [=, &numbers](const std::string& text) {
    numbers.clear();
    std::istringstream items(text + ',');
    for (std::string item; std::getline(items, item, ',');) {
      numbers.insert(whole_number(option, item, least, most));
    }
  });
}

int execute_bench(const BenchCommand& command) {
  const Recipe& recipe = command.recipe;
  if (recipe.sources.empty() == recipe.builtin.empty()) {
    throw stress::InputError("bench needs either an adapter file or --builtin NAME");
  }
  check_output_paths(recipe.sources, command.files);
  const std::string name = recipe.builtin.empty() ? recipe.sources.front() : recipe.builtin;

  show_status("building " + name);
  Builder builder(starts_with_header(recipe) ? infer_adapter(recipe, "").recipe : recipe,
                  Builder::Purpose::timing);
  const std::filesystem::path program =
      builder.link({"-Wl,--wrap=main", "-Wl,--whole-archive",
                    installation().libraries / "libpoolcheck_bench.a", "-Wl,--no-whole-archive"});
  BenchResults results = run_sweep(program, command.sweep, show_status);
  results.pool = name;

  print(bench_text(results));
  for (const auto& [option, file] : command.files) {
    stress::write_atomically(file, option == "--json" ? bench_json(results) : bench_html(results));
  }
  return results.complete() ? kHeld : kInconclusive;
}

}  // namespace

Action define_bench(CLI::App& app) {
  const auto command = std::make_shared<BenchCommand>();
  Sweep& sweep = command->sweep;
  app.add_option("FILES", command->recipe.sources,
                 "The adapter or the pool's header, then its sources")
      ->type_name("");
  app.add_option("--builtin", command->recipe.builtin, "Time a pool whose adapter is included")
      ->type_name("NAME");
  app.add_option("--variant", sweep.variant, "Which of the file's adapters (default: the first)")
      ->type_name("NAME");
  add_number_list(app, "--workers", "Worker counts (default: 1,2,4... to four times the CPUs)", 1,
                  kMaxBenchWorkers, sweep.workers);
  add_number_list(app, "--task-us", "Task lengths in microseconds (default: 0,1,10,100,1000)", 0,
                  1'000'000, sweep.task_microseconds);
  add_value(app, "--point-ms", "N", "Milliseconds for each point of the sweep (default: 200)",
            [&sweep](const std::string& text) {
              sweep.milliseconds_a_point = whole_number<std::size_t>("--point-ms", text, 1, 60'000);
            });
  for (const auto& [option, help] : {std::pair("--json", "Write the figures as JSON"),
                                     std::pair("--html", "Write a page with plots")}) {
    add_value(
        app, option, "FILE", help,
        [&file = command->files, key = option](const std::string& path) { file[key] = path; });
  }
  app.footer("Compiler and linker flags go after --. CXX names the compiler.");

  return [command](const Words& flags) {
    command->recipe.flags = flags;
    return execute_bench(*command);
  };
}

}  // namespace poolcheck::cli
