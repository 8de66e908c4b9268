#include "infer/probe.hpp"

#include <fmt/core.h>

#include <sstream>

#include "builder/installation.hpp"
#include "poolcheck/cli/words.hpp"

namespace poolcheck::cli {
namespace {

// Each candidate's lines claim to be a file of their own, so that an error names its cause.
std::string pretended_file(std::size_t candidate) { return fmt::format("probe-{}-", candidate); }

std::string offer_text(std::size_t number, const Candidate& candidate, trial::Form form) {
  if (candidate.kind == Candidate::Kind::making) {
    return fmt::format(
        "offer_making<Probed>({}, POOLCHECK_IF_VALID((auto* type, const poolcheck::Setup& setup), "
        "new std::remove_pointer_t<decltype(type)>({})))",
        number, candidate.text);
  }
  if (candidate.kind == Candidate::Kind::member) {
    return fmt::format(
        "offer_call<Probed>({}, POOLCHECK_IF_VALID((auto& pool, const poolcheck::Setup& setup), "
        "{}))",
        number, candidate.text);
  }
  std::string call = with_task(candidate.text, "std::move(task)");
  if (form == trial::Form::pointer) {
    const std::size_t function = call.find(kRunPointerTask);
    call.replace(function, kRunPointerTask.size(), "poolcheck::trial::run_job_at");
  }
  return fmt::format(
      "offer_submit<Probed, poolcheck::trial::Form({})>({}, POOLCHECK_IF_VALID((auto& pool, auto "
      "task), {}))",
      static_cast<int>(form), number, call);
}

// `forms` has the candidates that are still in the running.
std::string probe_text(const Header& header, const Candidates& candidates,
                       const std::map<std::size_t, trial::Form>& forms) {
  std::string text = "#include <poolcheck/cli/trial.hpp>\n" +
                     pool_declarations(header, candidates) +
                     "namespace poolcheck_probe {\nusing Probed = " + candidates.type +
                     ";\nconstexpr std::chrono::milliseconds timeout{1};\n";
  for (const auto& [number, form] : forms) {
    const Candidate& candidate = candidates.all[number];
    text += fmt::format(
        "#line 1 \"{}\"\nnamespace candidate{} {{\n{}bool offered = poolcheck::trial::{};\n}}\n",
        pretended_file(number), number, candidate.helper, offer_text(number, candidate, form));
  }
  return text + "}\n";
}

// An error in a template's body is not a failed substitution: it ends the compilation. So each
// candidate that the compiler blames goes on to its next form, or drops out. False if none is.
bool retire_blamed(const Candidates& candidates, const std::string& diagnostics,
                   std::map<std::size_t, trial::Form>& forms) {
  bool any = false;
  for (std::size_t number = 0; number < candidates.all.size(); ++number) {
    if (!forms.contains(number) || diagnostics.find(pretended_file(number)) == std::string::npos)
      continue;
    any = true;
    trial::Form& form = forms[number];
    if (candidates.all[number].kind == Candidate::Kind::submit &&
        form < trial::Form::with_id_no_result) {
      form = static_cast<trial::Form>(static_cast<int>(form) + 1);
    } else {
      forms.erase(number);
    }
  }
  return any;
}

}  // namespace

std::string pool_declarations(const Header& header, const Candidates& candidates) {
  // Headers that were written for an older standard library often count on getting these for free.
  return "#include <functional>\n#include <memory>\n#include <stdexcept>\n\n" +
         (candidates.preamble.empty() ? include_line(header.name) : candidates.preamble);
}

Probe::Probe(const Header& header, const Candidates& candidates, const Recipe& recipe)
    : directory_(recipe.directory) {
  std::map<std::size_t, trial::Form> forms;
  for (std::size_t number = 0; number < candidates.all.size(); ++number) {
    forms[number] = candidates.all[number].form;
  }
  while (true) {
    Recipe probing = recipe;
    probing.adapter_text = probe_text(header, candidates, forms);
    builder_ = std::make_unique<Builder>(probing, Builder::Purpose::probe);
    try {
      builder_->objects();
      break;
    } catch (const BuildError& error) {
      if (retire_blamed(candidates, error.diagnostics, forms)) continue;
      throw BuildError(header.name +
                           (recipe.sources.empty() ? "" : ", or a source given with it,") +
                           " does not compile",
                       error.diagnostics);
    }
  }
  try {
    program_ =
        builder_->link({installation().libraries / "libpoolcheck_trial.a", "-Wl,--wrap=main"});
  } catch (const BuildError& error) {
    throw LinkError("the pool does not link; name its source files after " + header.name +
                        ", and its libraries after --",
                    error.diagnostics);
  }
  for (const auto& [number, facts] : ask({})) {
    const Words numbers = split_words(facts.at("offer"));
    offers_[number] = {static_cast<trial::Form>(std::stoi(numbers.at(0))),
                       static_cast<trial::Returns>(std::stoi(numbers.at(1)))};
  }
}

std::vector<Facts> Probe::run(const std::vector<std::pair<Basics, Experiment>>& experiments) const {
  Words arguments;
  for (const auto& [basics, experiment] : experiments) {
    arguments.push_back(fmt::format("{} {} {} {} {} {}", experiment.name, basics.making,
                                    basics.starter, basics.submit, experiment.first,
                                    experiment.second));
  }
  std::vector<Facts> results(experiments.size());
  if (experiments.empty()) return results;
  for (const auto& [number, facts] : ask(arguments)) results.at(number) = facts;
  return results;
}

std::map<int, Facts> Probe::ask(const Words& arguments) const {
  const ToolResult result = run_tool(Words{program_} + arguments, directory_);
  if (!result.succeeded) {
    throw BuildError("a program that includes the pool fails before it reaches main()",
                     result.output);
  }
  std::map<int, Facts> answers;
  for (const std::string& line : split_lines(result.output)) {
    if (!line.starts_with(trial::kLinePrefix)) continue;
    std::istringstream words(line.substr(line.find(' ')));
    int subject = 0;
    std::string fact;
    words >> subject >> fact >> std::ws;
    std::getline(words, answers[subject][fact]);
  }
  return answers;
}

}  // namespace poolcheck::cli
