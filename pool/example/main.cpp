// An HTTP service that runs timed tasks on the reference pool, and its client.
#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "client.hpp"
#include "server.hpp"

int main(int argc, char** argv) {
  using namespace task_service;
  Address address;
  Limits limits;
  int retries = 8;
  int duration_ms = 0;
  int count = 1;
  std::uint64_t task = 0;

  CLI::App app("Runs timed tasks on a poolcheck::ThreadPool, over HTTP.");
  app.require_subcommand(1)->fallthrough()->option_defaults()->always_capture_default();
  app.add_option("--host", address.host, "Address to listen on or connect to");
  app.add_option("--port", address.port, "0 lets serve choose")->check(CLI::Range(0, 65535));
  app.add_option("--retries", retries, "After a 503")->check(CLI::Range(0, 1000));

  auto* server = app.add_subcommand("serve", "Run the service until SIGTERM");
  server->add_option("--workers", limits.workers)->check(CLI::Range(1, 4096));
  server->add_option("--queue", limits.queue, "Tasks that may wait")->check(CLI::Range(1, 1000000));
  server->add_option("--remember", limits.remembered, "Tasks that can be queried")
      ->check(CLI::Range(1, 10000000));
  auto* status = app.add_subcommand("status", "Print the pool's counters");
  auto* query = app.add_subcommand("query", "Print a task's state");
  query->add_option("id", task)->required()->check(CLI::NonNegativeNumber);
  auto* submit = app.add_subcommand("submit", "Submit a task");
  auto* batch = app.add_subcommand("batch", "Submit many tasks");
  batch->add_option("count", count)->required()->check(CLI::PositiveNumber);
  for (auto* command : {submit, batch}) {
    command->add_option("duration_ms", duration_ms)
        ->required()
        ->check(CLI::Range(1, kMaxDurationMs));
  }

  try {
    app.parse(argc, argv);
    const Client client(address, retries);
    if (*server) {
      serve(address, limits);
    } else if (*status || *query) {
      std::cout << (*status ? client.status() : client.query(task)) << '\n';
    } else {
      for (int i = 0; i < count; ++i) std::cout << client.submit(duration_ms) << std::endl;
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  } catch (const std::exception& error) {
    std::cerr << "task_service: " << error.what() << '\n';
    return 1;
  }
}
