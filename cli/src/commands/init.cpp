#include <memory>

#include "commands/command.hpp"
#include "commands/subject.hpp"
#include "commands/terminal.hpp"
#include "infer/infer.hpp"

namespace poolcheck::cli {
namespace {

constexpr const char* kBlankAdapter =
    R"(// Fill this in, then: poolcheck check THIS_FILE [SOURCES] [-- FLAGS]
#include <poolcheck/adapter.hpp>

#include "my_pool.hpp"

struct PoolAdapter {
  // What the pool promises: see `poolcheck list contract`.
  static constexpr poolcheck::Contract contract{};

  explicit PoolAdapter(const poolcheck::Setup& setup) : pool(setup.workers) {}
  // Returns void, bool (false: refused) or a future of int. A task is called as `int task()`.
  auto submit(poolcheck::Task task) { return pool.submit(std::move(task)); }
  // Add the others that the pool has: see `poolcheck list members`.
  void wait_idle() { pool.wait(); }

  MyPool pool;
};
POOLCHECK_POOL(PoolAdapter);
)";

}  // namespace

Action define_init(CLI::App& app) {
  const auto recipe = std::make_shared<Recipe>();
  const auto class_name = std::make_shared<std::string>();
  app.add_option("FILES", recipe->sources,
                 "The pool's header, then its sources; none for a blank adapter")
      ->type_name("");
  add_class_option(app, *class_name);
  app.footer("Compiler and linker flags go after --. CXX names the compiler.");

  return [recipe, class_name](const Words& flags) {
    recipe->flags = flags;
    if (recipe->sources.empty() && class_name->empty()) {
      print(kBlankAdapter);
    } else if (starts_with_header(*recipe)) {
      print(infer_adapter(*recipe, *class_name).commented_text);
    } else {
      throw stress::InputError("init needs a header as the first file");
    }
    return kHeld;
  };
}

}  // namespace poolcheck::cli
