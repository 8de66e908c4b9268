#include <memory>

#include "commands/command.hpp"
#include "commands/outputs.hpp"
#include "poolcheck/stress/report_file.hpp"

namespace poolcheck::cli {

Action define_merge(CLI::App& app) {
  const auto files = std::make_shared<Words>();
  const auto outputs = std::make_shared<Outputs>();
  app.add_option("FILES", *files, "The --json report of each shard")->type_name("")->required();
  outputs->add_options(app);

  return [files, outputs](const Words& more_files) -> int {
    const Words inputs = *files + more_files;
    outputs->check_paths(inputs);
    std::vector<stress::Report> shards;
    for (const std::string& file : inputs) shards.push_back(stress::read_report(file));
    const stress::Report report = stress::merge(shards);
    outputs->deliver(report);
    return exit_status(report.verdict);
  };
}

}  // namespace poolcheck::cli
