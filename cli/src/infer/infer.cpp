#include "infer/infer.hpp"

#include <algorithm>
#include <future>

#include "infer/adapter_text.hpp"
#include "poolcheck/cli/words.hpp"
#include "poolcheck/pool/cpu_count.hpp"

namespace poolcheck::cli {
namespace {

// A pool with a race may lose it in a trial. What it does most often is what it means to do.
constexpr std::size_t kRepeats = 3;
constexpr std::size_t kMostBasics = 24;

// pool.cpp beside pool.hpp, if no source was named and it is not an adapter.
void add_sibling_source(const std::string& header, Recipe& recipe) {
  if (!recipe.sources.empty()) return;
  for (const char* extension : {".cpp", ".cc", ".cxx", ".c"}) {
    const std::filesystem::path sibling =
        std::filesystem::path(header).replace_extension(extension);
    if (!is_regular_file(recipe.directory / sibling)) continue;
    if (stress::read_file(recipe.directory / sibling).find("POOLCHECK_") != std::string::npos)
      return;
    recipe.sources = {sibling};
    return;
  }
}

// Empty if there is none.
std::string likeliest_adapter(const Header& header, const Candidates& candidates) {
  const Offers offers = expected_offers(candidates);
  const std::vector<Basics> possible = possible_basics(candidates, offers);
  if (possible.empty()) return "";
  const Plan plan = make_plan(header, candidates, offers, possible.front(),
                              expected_observations(candidates, offers, possible.front()));
  return adapter_text(header, candidates, plan, false);
}

// Compiles into the cache, on another core, while the probe is compiled and run.
std::future<void> compile_ahead(Recipe recipe, const std::string& adapter) {
  if (adapter.empty() || available_cpus() < 2) return {};
  recipe.adapter_text = adapter;
  // A wrong guess may not compile. Its error stays in the future, which nobody reads.
  return std::async(std::launch::async, [recipe] { Builder(recipe).objects(); });
}

std::vector<Facts> usual_facts(const Probe& probe,
                               const std::vector<std::pair<Basics, Experiment>>& experiments) {
  std::vector<std::pair<Basics, Experiment>> repeated;
  for (const auto& experiment : experiments) repeated.insert(repeated.end(), kRepeats, experiment);
  const std::vector<Facts> results = probe.run(repeated);
  std::vector<Facts> usual;
  for (auto first = results.begin(); first != results.end(); first += kRepeats) {
    const auto weight = [&](const Facts& facts) {
      return std::pair(std::count(first, first + kRepeats, facts), facts.size());
    };
    usual.push_back(*std::max_element(
        first, first + kRepeats,
        [&](const Facts& one, const Facts& other) { return weight(one) < weight(other); }));
  }
  return usual;
}

[[noreturn]] void give_up(const Candidates& candidates, const std::string& problem) {
  throw stress::InputError("cannot infer an adapter for " + candidates.type + ": " + problem +
                           ".\nName another class with --class, or write the adapter: `poolcheck "
                           "init` with no header prints one to fill in.");
}

Basics choose_basics(const Candidates& candidates, const Probe& probe) {
  std::vector<Basics> possible = possible_basics(candidates, probe.offers());
  if (possible.empty()) {
    const bool can_submit =
        std::any_of(probe.offers().begin(), probe.offers().end(), [&](const auto& offer) {
          return candidates.all[offer.first].kind == Candidate::Kind::submit;
        });
    give_up(candidates, can_submit ? "no public constructor takes just numbers of workers and tasks"
                                   : "no public member takes a function object to submit");
  }
  possible.resize(std::min(possible.size(), kMostBasics));
  const auto runs_tasks = [&](const Basics& basics) {
    return usual_facts(probe, {{basics, {"one_job"}}}).front()["fate"] == "ran";
  };
  const auto working = std::find_if(possible.begin(), possible.end(), runs_tasks);
  if (working != possible.end()) return *working;
  // If there is no other way to use it, the fault is the pool's, and the search will show it.
  const bool has_one_way = candidates.unknown_members.empty() &&
                           std::all_of(possible.begin(), possible.end(), [](const Basics& basics) {
                             return basics.starter == kNoCandidate;
                           });
  if (has_one_way && candidates.all[possible.front().making].sets_workers &&
      usual_facts(probe, {{possible.front(), {"one_job"}}}).front()["fate"] == "lost") {
    return possible.front();
  }
  give_up(candidates,
          "however it was made and started, no worker ran a task. It may need a call that "
          "poolcheck does not know, or it may be broken");
}

}  // namespace

bool starts_with_header(const Recipe& recipe) {
  return !recipe.sources.empty() && file_kind(recipe.sources.front()) == FileKind::header;
}

Inference infer_adapter(Recipe recipe, const std::string& class_name) {
  const std::string name = recipe.sources.front();
  recipe.sources.erase(recipe.sources.begin());
  const Header header = read_header(name, recipe);
  const Candidates candidates = find_candidates(header, class_name);
  const std::string expected_text = likeliest_adapter(header, candidates);
  const std::future<void> ahead = compile_ahead(recipe, expected_text);

  std::optional<Probe> probe;
  try {
    probe.emplace(header, candidates, recipe);
  } catch (const LinkError&) {
    const Words named = recipe.sources;
    add_sibling_source(name, recipe);
    if (recipe.sources == named) throw;
    probe.emplace(header, candidates, recipe);
  }
  const Basics basics = choose_basics(candidates, *probe);
  std::vector<std::pair<Basics, Experiment>> experiments;
  for (const Experiment& experiment : experiments_for(candidates, probe->offers())) {
    experiments.emplace_back(basics, experiment);
  }
  const std::vector<Facts> facts = usual_facts(*probe, experiments);
  Observations observations;
  for (std::size_t index = 0; index < facts.size(); ++index)
    observations[experiments[index].second] = facts[index];

  const Plan plan = make_plan(header, candidates, probe->offers(), basics, observations);
  recipe.adapter_text = adapter_text(header, candidates, plan, false);
  if (ahead.valid() && recipe.adapter_text == expected_text) ahead.wait();
  try {
    Builder(recipe).objects();
  } catch (const BuildError& error) {
    throw BuildError("the adapter inferred for " + candidates.type + " does not compile:\n" +
                         recipe.adapter_text,
                     error.diagnostics);
  }
  return {recipe,
          opening_advice(candidates, plan, recipe) + adapter_text(header, candidates, plan, true),
          plan_summary(header, candidates, plan), plan.doubts, plan.open_question};
}

}  // namespace poolcheck::cli
