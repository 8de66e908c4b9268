#include "files/replay_file.hpp"

#include <fmt/core.h>

#include <charconv>

#include "files/document.hpp"
#include "poolcheck/properties/scenario_json.hpp"

namespace poolcheck::scheduler {

void fields(auto& io, Rules& rules) {
  io("memory_checks", rules.memory_checks);
  io("race_checks", rules.race_checks);
  io("spurious_wakes", rules.spurious_wakes);
  io("early_timeouts", rules.early_timeouts);
  io("weak_memory", rules.weak_memory);
  io("explicit_progress", rules.explicit_progress);
  io("livelock_steps", rules.livelock_steps);
  // As text, because many JSON tools round numbers above 2^53.
  std::string seed = std::to_string(rules.program_seed);
  io("program_seed", seed);
  const auto [end, error] =
      std::from_chars(seed.data(), seed.data() + seed.size(), rules.program_seed);
  stress::FieldReader::expect(error == std::errc() && *end == '\0', "rules.program_seed", "digits");
}

}  // namespace poolcheck::scheduler

namespace poolcheck::stress {
namespace {

using scheduler::Decision;

// The parts of the file that are not stored as they are held.
struct StoredForms {
  std::string invariant;
  std::vector<std::string> skipped;
  std::string directory;
  Json recipe;
  Json scenario;
  std::vector<std::string> decisions;
};

void recording_fields(auto& io, Recording& recording, StoredForms& stored) {
  io("id", recording.header.id);
  io("invariant", stored.invariant);
  io("engine", recording.header.engine);
  io("kind", recording.header.kind);
  io("subject", recording.header.name);
  io("first_schedule", recording.first_schedule);
  io("skipped", stored.skipped);
  io("arguments", recording.header.arguments);
  io("directory", stored.directory);
  io("recipe", stored.recipe);
  io("scenario", stored.scenario);
  io("rules", recording.rules);
  io("races_to_skip", recording.races_to_skip);
  io("decisions", stored.decisions);
}

void convert_names(Recording& recording, StoredForms& stored,
                   std::string (*convert)(const std::string&)) {
  recording.header.name = convert(recording.header.name);
  for (std::string& argument : recording.header.arguments) argument = convert(argument);
  stored.directory = convert(stored.directory);
}

constexpr std::string_view kPreemptsSuffix = " !";

// "thread 7 lock !"
std::string decision_text(const Decision& decision) {
  return fmt::format("{} {} {}{}", word(decision.kind), decision.value, word(decision.operation),
                     decision.preempts ? kPreemptsSuffix : "");
}

std::optional<Decision> parse_decision(std::string_view text) {
  Decision decision;
  decision.preempts = text.ends_with(kPreemptsSuffix);
  if (decision.preempts) text.remove_suffix(kPreemptsSuffix.size());
  const std::size_t first_space = text.find(' '), last_space = text.rfind(' ');
  if (first_space == last_space) return std::nullopt;
  const auto kind = from_word<scheduler::ChoiceKind>(text.substr(0, first_space));
  const auto operation = from_word<scheduler::OperationKind>(text.substr(last_space + 1));
  const auto [end, error] =
      std::from_chars(&text[first_space + 1], &text[last_space], decision.value);
  if (!kind || !operation || error != std::errc() || end != &text[last_space]) return std::nullopt;
  decision.kind = *kind;
  decision.operation = *operation;
  return decision;
}

properties::Invariant stored_invariant(const std::string& name, const char* place) {
  const auto invariant = properties::invariant_named(name);
  FieldReader::expect(invariant.has_value(), place, "an invariant that this version knows");
  return *invariant;
}

properties::Scenario stored_scenario(const Json& json) {
  try {
    return properties::scenario_from_json(json.dump());
  } catch (const std::invalid_argument& error) {
    throw InputError(fmt::format("its scenario is damaged: {}", error.what()));
  }
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(file)).parent_path();
}

}  // namespace

std::string encode_recording(const Recording& recording, const std::filesystem::path& folder) {
  StoredForms stored;
  stored.invariant = properties::info(recording.invariant).name;
  for (const properties::InvariantInfo& info : properties::invariants()) {
    if (!recording.checked.contains(info.invariant)) stored.skipped.emplace_back(info.name);
  }
  stored.directory = recording.header.directory.lexically_proximate(folder);
  stored.recipe = parse_json(recording.header.recipe);
  if (recording.scenario)
    stored.scenario = parse_json(properties::scenario_to_json(*recording.scenario));
  for (const Decision& decision : recording.decisions) {
    if (stored.decisions.size() == kMaxSavedDecisions) break;
    stored.decisions.push_back(decision_text(decision));
  }
  FieldWriter writer;
  writer("format", kFileFormat);
  Recording copy = recording;
  convert_names(copy, stored, to_stored_text);
  recording_fields(writer, copy, stored);
  return print_document(writer.take());
}

Recording decode_recording(std::string_view text, const std::filesystem::path& folder) {
  const Json document = parse_document(text);
  if (document.contains("findings")) {
    throw InputError("it is a report; each of its findings names a replay file");
  }
  const FieldReader reader(document, "");
  Recording recording;
  StoredForms stored;
  recording_fields(reader, recording, stored);
  convert_names(recording, stored, from_stored_text);

  recording.invariant = stored_invariant(stored.invariant, "invariant");
  for (const properties::InvariantInfo& info : properties::invariants()) {
    recording.checked.insert(info.invariant);
  }
  for (const std::string& name : stored.skipped)
    recording.checked.erase(stored_invariant(name, "skipped"));
  recording.checked.insert(recording.invariant);
  recording.header.directory = (folder / stored.directory).lexically_normal();
  FieldReader::expect(stored.recipe.is_object(), "recipe", "a JSON object");
  recording.header.recipe = stored.recipe.dump();
  if (recording.header.kind == SubjectKind::pool)
    recording.scenario = stored_scenario(stored.scenario);
  FieldReader::expect(recording.rules.livelock_steps >= scheduler::Rules{}.livelock_steps / 100 &&
                          recording.rules.livelock_steps <= scheduler::kConfirmingLivelockSteps,
                      "rules.livelock_steps", "within what a search uses");
  FieldReader::expect(stored.decisions.size() <= kMaxSavedDecisions, "decisions",
                      fmt::format("no more than {}", kMaxSavedDecisions));
  for (const std::string& line : stored.decisions) {
    const std::optional<Decision> decision = parse_decision(line);
    if (!decision) {
      FieldReader::expect(false, fmt::format("decisions[{}]", recording.decisions.size()),
                          "a kind, a number and an operation");
    }
    recording.decisions.push_back(*decision);
  }
  return recording;
}

void write_recording(const std::filesystem::path& file, const Recording& recording) {
  std::error_code error;
  const auto folder = std::filesystem::weakly_canonical(std::filesystem::absolute(file), error);
  write_atomically(file, encode_recording(recording, folder.parent_path()));
}

Recording read_recording(const std::filesystem::path& file) {
  return decode_file(file, "replay file", [&](std::string_view text) {
    return decode_recording(text, folder_of(file));
  });
}

ReplayHeader read_replay_header(const std::filesystem::path& file) {
  return read_recording(file).header;
}

}  // namespace poolcheck::stress
